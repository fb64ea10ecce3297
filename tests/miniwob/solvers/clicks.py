"""Buttons, links, boxes to tick, and dialogs."""

from agent import Agent, NotShown, first, index, quoted, solves


@solves("click-button", "unicode-test")
def click_button(agent: Agent) -> None:
    (name,) = agent.match(r'"(.+?)" button')
    agent.click(f"button {quoted(name)}[1]")


@solves("click-button-sequence")
def click_button_sequence(agent: Agent) -> None:
    for name in agent.match(r"button (\w+), then click button (\w+)"):
        agent.click(f"button {quoted(name)}")


@solves("click-link")
def click_link(agent: Agent) -> None:
    (name,) = agent.match(r'link "(.+?)"')
    agent.click(f"{quoted(name)}[1]")


@solves("click-checkboxes", "click-checkboxes-large")
def click_checkboxes(agent: Agent) -> None:
    (names,) = agent.match(r"Select (.+?) and click")
    for name in [] if names == "nothing" else names.split(", "):
        agent.set(f"checkbox {quoted(name)}", "true")
    agent.submit()


@solves("click-option")
def click_option(agent: Agent) -> None:
    (name,) = agent.match(r"Select (.+?) and click")
    agent.click(f"radio {quoted(name)}")
    agent.submit()


@solves("click-widget")
def click_widget(agent: Agent) -> None:
    (kind,) = agent.match(r'"(\w+)" widget')
    page = agent.look()
    if kind in ("text", "textarea"):
        widgets = [box for box in page.all("textbox") if ("multiline" in box.states) == (kind == "textarea")]
    else:
        widgets = page.all(kind)
    agent.click(first(widgets, kind))


@solves("click-dialog")
def click_dialog(agent: Agent) -> None:
    agent.click('dialog > button "Close"')


@solves("click-dialog-2")
def click_dialog_button(agent: Agent) -> None:
    (name,) = agent.match(r'labeled "(.+?)"')
    agent.click(f"dialog > button {quoted('Close' if name == 'x' else name)}")


@solves("focus-text-2")
def focus_text(agent: Agent) -> None:
    (which,) = agent.match(r"the (\d\w\w) input")
    agent.click(agent.look().all("textbox")[index(which)])


@solves("odd-or-even")
def odd_or_even(agent: Agent) -> None:
    page = agent.look()
    for odd in page.all("button"):
        if odd.name == "Odd":
            number, even = page.after(odd)[:2]
            agent.click(odd if int(number.name) % 2 else even)
    agent.submit()


@solves("generate-number")
def generate_number(agent: Agent) -> None:
    rule, bound = agent.match(r"(less|greater|odd|even)(?: than (\d+))?")
    for _ in range(100):
        agent.click('button "Generate"')
        number = int(agent.match(r"submit\. (\d+)")[0])
        if bound and (number < int(bound) if rule == "less" else number > int(bound)):
            return agent.submit()
        if not bound and number % 2 == (rule == "odd"):
            return agent.submit()
    raise NotShown("no such number came up")
