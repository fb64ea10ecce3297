"""Tabs, sections that fold, menus, trees, sliders and spinners."""

from agent import Agent, CallFailed, NotShown, first, index, quoted, solves


@solves("click-tab")
def click_tab(agent: Agent) -> None:
    (name,) = agent.match(r"Click on (Tab #\d)")
    agent.click(f"tab {quoted(name)}")


@solves("click-tab-2", "click-tab-2-hard", "click-collapsible-2")
def find_link_under_tabs(agent: Agent) -> None:
    (name,) = agent.match(r'link "(.+?)"')
    for tab in agent.look().all("tab"):
        if "expanded" not in tab.states:
            agent.click(tab)
        if links := [element for element in agent.look().walk() if element.name == name]:
            return agent.click(links[0])
    raise NotShown(f"no tab has {name}")


@solves("click-collapsible")
def click_collapsible(agent: Agent) -> None:
    agent.call("perform", target="tab[1]", action="expand")
    agent.submit()


@solves("click-menu")
def click_menu(agent: Agent) -> None:
    *parents, leaf = agent.look().children[0].name.removeprefix("Select ").split(">")
    for name in parents:
        agent.call("hover", target=f"menuitem {quoted(name)}")
    agent.click(f"menuitem {quoted(leaf)}")


@solves("click-pie")
def click_pie(agent: Agent) -> None:
    (name,) = agent.match(r'labeled "(.+?)"')
    agent.click('"+"')
    item = f"document > {quoted(name)}"
    agent.click(item)
    try:
        agent.call("wait", target=item, state="gone", timeout_ms=1000)
    except CallFailed:
        # The slice that starts out selected ignores the pointer, wherever on it that is.
        agent.call("perform", target=item, action="click")


@solves("navigate-tree")
def navigate_tree(agent: Agent) -> None:
    """Opens one folder after another by the mark beside it, for a click on the wrong file ends the episode."""
    (name,) = agent.match(r'named "(.+?)"')
    opened = set()
    while True:
        page = agent.look()
        if found := [element for element in page.walk() if element.name == name]:
            return agent.click(found[-1])
        mark = first([each for each in page.walk() if each.is_icon and each.ref not in opened], "closed folder")
        opened.add(mark.ref)
        agent.click(mark)


def slide(agent: Agent, values: tuple[str, ...]) -> None:
    """A slider's handle has no role, name or value. Arrow keys move it, and the text after it has the value."""
    page = agent.look()
    handles = [each for each in page.all("generic") if not each.children]
    for handle, value in zip(handles, values, strict=True):
        if steps := int(value) - int(page.after(handle)[0].name):
            agent.call("perform", target=handle, action="focus")
            agent.call("key", keys="Right" if steps > 0 else "Left", count=abs(steps))


@solves("use-slider")
def use_slider(agent: Agent) -> None:
    slide(agent, agent.match(r"Select (-?\d+)"))
    agent.submit()


@solves("use-slider-2")
def use_sliders(agent: Agent) -> None:
    slide(agent, agent.match(r"\[(\d+),(\d+),(\d+)\]"))
    agent.submit()


@solves("form-sequence")
def slider_and_checkbox(agent: Agent) -> None:
    value, box = agent.match(r"Select (-?\d+) .* the (\d\w\w) checkbox")
    slide(agent, (value,))
    agent.click(agent.look().all("checkbox")[index(box)])
    agent.submit()


@solves("use-spinner")
def use_spinner(agent: Agent) -> None:
    """The page blocks typing in it."""
    if steps := int(agent.match(r"Select (-?\d+)")[0]) - int(agent.read("spinbutton")):
        agent.click("spinbutton")
        agent.call("key", keys="Up" if steps > 0 else "Down", count=abs(steps))
    agent.submit()
