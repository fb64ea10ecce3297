"""Drags and the wheel."""

from agent import Agent, Element, index, quoted, solves


def move(agent: Agent, items: list[Element], old: int, new: int) -> None:
    agent.call("drag", target=items[old], to_target=items[new], position="before" if new < old else "after")


@solves("drag-items")
def drag_items(agent: Agent) -> None:
    name, where = agent.match(r"Drag (.+?)\s(?:to the )?(top|bottom|up|down|\d\w\w)\b")
    items = agent.look().all("listitem")
    old = [item.text for item in items].index(name)
    places = {"top": 0, "bottom": len(items) - 1, "up": old - 1, "down": old + 1}
    move(agent, items, old, places[where] if where in places else index(where))


@solves("drag-items-grid")
def drag_items_grid(agent: Agent) -> None:
    name, step, place = agent.match(r"Drag (.+?)\s(?:(\w+) by one|to the (.+?))\.")
    items = agent.look().all("listitem")
    old = [item.text for item in items].index(name)
    if step:
        new = old + {"up": -3, "down": 3, "left": -1, "right": 1}[step]
    else:
        words = place.split()
        new = 3 * ["top", "center", "bottom"].index(words[0]) + ["left", "center", "right"].index(words[-1])
    move(agent, items, old, new)


@solves("drag-sort-numbers")
def drag_sort_numbers(agent: Agent) -> None:
    items = agent.look().all("listitem")
    for place in range(len(items) - 1):
        numbers = [int(item.text) for item in items]
        if (least := numbers.index(min(numbers[place:]), place)) != place:
            move(agent, items, least, place)
            items = agent.look().all("listitem")
    agent.submit()


@solves("drag-box")
def drag_box(agent: Agent) -> None:
    agent.call("drag", target='"s"', to_target='"L"')
    agent.submit()


@solves("scroll-text-2")
def scroll_text(agent: Agent) -> None:
    (end,) = agent.match(r"to the (top|bottom)")
    agent.call("scroll", target="textbox", direction="up" if end == "top" else "down", amount=20)
    agent.submit()


@solves("sign-agreement")
def sign_agreement(agent: Agent) -> None:
    name, button = agent.match(r'Click the cancel|the name "(.+?)" then press "(\w+)"')
    if name:
        agent.call("scroll", target="textbox[1]", direction="down", amount=20)
        agent.set('textbox "Name"', name)
    agent.click(f"button {quoted(button or 'Cancel')}")
