"""Fields, lists, dates and times."""

import re
from datetime import datetime

from agent import Agent, CallFailed, NotShown, Target, first, index, quoted, solves


@solves("enter-text", "enter-text-dynamic")
def enter_text(agent: Agent) -> None:
    agent.set("textbox", *agent.match(r'Enter "(.+?)"'))
    agent.submit()


@solves("enter-text-2")
def enter_text_in_case(agent: Agent) -> None:
    text, case = agent.match(r'Type "(.+?)" in all (upper|lower)')
    agent.call("type", target="textbox", text=text.upper() if case == "upper" else text.lower())
    agent.submit()


@solves("enter-password")
def enter_password(agent: Agent) -> None:
    (password,) = agent.match(r'password "(.+?)"')
    agent.set('textbox "Password"', password)
    agent.set('textbox "Verify password"', password)
    agent.submit()


def account(agent: Agent) -> dict[str, str]:
    user, password = agent.match(r'username "(.+?)" and the password "(.+?)"')
    return {'textbox "Username"': user, 'textbox "Password"': password}


@solves("login-user")
def login_user(agent: Agent) -> None:
    for field, value in account(agent).items():
        agent.set(field, value)
    agent.click('button "Login"')


@solves("login-user-popup")
def login_user_popup(agent: Agent) -> None:
    """A field may answer the focus with a popup that disables the form. Setting it has to fail then."""
    for field, value in account(agent).items():
        try:
            agent.set(field, value)
        except CallFailed:
            if "Exit to home page?" not in agent.read():
                raise
            agent.click('button "Cancel"')
            agent.set(field, value)
    agent.click('button "OK"')


@solves("multi-layouts", "multi-orderings")
def search_movies(agent: Agent) -> None:
    values = agent.match(r"Search for (.+?) movies directed by (.+?) from year (\d+)")
    page = agent.look()
    for label, value in zip(["Genre", "Director", "Year|Date"], values, strict=True):
        fields = [box for box in page.all("textbox") if re.search(label, box.name)]
        agent.set(first(fields, f"field named {label}"), value)
    agent.click(first([each for each in page.walk() if each.name in ("Submit", "Search", "Go!")], "button"))


@solves("form-sequence-2")
def radio_and_field(agent: Agent) -> None:
    radio, number, field = agent.match(r'the (\d\w\w) radio .*"(.+?)" into the (\d\w\w)')
    page = agent.look()
    agent.click(page.all("radio")[index(radio)])
    agent.set(page.all("textbox")[index(field)], number)
    agent.submit()


@solves("form-sequence-3")
def styled_dropdown(agent: Agent) -> None:
    """The page hides its real list, and draws one of its own."""
    option, button = agent.match(r'Choose (.+?) from .* labeled "(.+?)"')
    agent.click(first([box for box in agent.look().all("generic") if box.text == "▾"], "dropdown"))
    agent.click(first([item for item in agent.look().all("listitem") if item.text == option], option))
    agent.click(f"button {quoted(button)}")


@solves("choose-list")
def choose_list(agent: Agent) -> None:
    agent.set("combobox", *agent.match(r"Select (.+?) from the list"))
    agent.submit()


@solves("click-scroll-list")
def click_scroll_list(agent: Agent) -> None:
    (names,) = agent.match(r"Select (.+?) from the scroll list")
    for name in names.split(", "):
        agent.click(f"option {quoted(name)}", modifiers=["ctrl"])
    agent.submit()


@solves("use-autocomplete")
def use_autocomplete(agent: Agent) -> None:
    start, end = agent.match(r'starts with "(.+?)"(?: and ends with "(.+?)")?')
    agent.call("type", target='"Tags:"', text=start)
    agent.call("wait", target="listitem[1]")
    items = [item for item in agent.look().all("listitem") if item.text.startswith(start) and item.text.endswith(end)]
    agent.click(first(items, "such suggestion"))
    agent.submit()


@solves("enter-date")
def enter_date(agent: Agent) -> None:
    (date,) = agent.match(r"(\d+/\d+/\d+)")
    agent.set("group", datetime.strptime(date, "%m/%d/%Y").date().isoformat())
    agent.submit()


@solves("enter-time")
def enter_time(agent: Agent) -> None:
    clock, half = agent.match(r"(\d+:\d+) ([AP]M)")
    agent.set("group", datetime.strptime(clock + half, "%I:%M%p").strftime("%H:%M"))
    agent.submit()


def pick_date(agent: Agent, field: Target, date: str) -> None:
    """Opens a field's calendar, turns its pages to the month, and clicks the day."""
    wanted = datetime.strptime(date, "%m/%d/%Y")
    agent.click(field)
    agent.call("wait", target="table")
    for _ in range(24):
        shown = datetime.strptime(" ".join(agent.match(r"Next ([A-Z][a-z]+) (\d{4})")), "%B %Y")
        if shown == wanted.replace(day=1):
            agent.click(f'table > link "{wanted.day}"')
            agent.call("wait", target="table", state="gone")
            return
        agent.click('"Next"' if shown < wanted else '"Prev"')
    raise NotShown(f"the calendar does not reach {date}")


@solves("choose-date")
def choose_date(agent: Agent) -> None:
    pick_date(agent, "textbox", *agent.match(r"(\d+/\d+/\d+)"))
    agent.submit()


@solves("guess-number")
def guess_number(agent: Agent) -> None:
    low, high = 0, 9
    while low <= high:
        guess = (low + high) // 2
        agent.set("spinbutton", guess)
        agent.submit()
        (hint,) = agent.match(rf"(Correct|(?:higher|lower)(?= than {guess}))")
        if hint == "Correct":
            return
        low, high = (guess + 1, high) if hint == "higher" else (low, guess - 1)
