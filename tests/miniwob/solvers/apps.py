"""Small apps, with several screens or many steps.

Their icons have no names. A model would tell them apart in a screenshot; a solver knows their order.
"""

import re

from agent import Agent, Element, NotShown, first, index, quoted, solves

from solvers.forms import pick_date


def icons(elements: list[Element], count: int) -> list[Element]:
    found = [element for element in elements if element.is_icon][:count]
    if len(found) < count:
        raise NotShown(f"the snapshot has {len(found)} icons where {count} are drawn")
    return found


def body(page: Element) -> list[Element]:
    """What follows the inbox's heading. The instruction names the sender too."""
    return page.after(page.named("Primary"))


@solves("email-inbox", "email-inbox-delete", "email-inbox-forward", "email-inbox-reply")
def email_inbox(agent: Agent) -> None:
    sender, icon, reply, recipient = agent.match(
        r'email by (.+?)\sand (?:click the (\w+) icon|reply .*? "(.+?)"|forward that email to (.+?)\.)'
    )
    page = agent.look()
    email = first([element for element in body(page) if element.name == sender], f"email by {sender}")
    if icon:
        return agent.click(icons(page.after(email), 2)[["trash", "star"].index(icon)])
    agent.click(email)
    agent.click('"Reply"' if reply else '"Forward"')
    agent.set("textbox[1]", reply or recipient)
    _, send = icons(list(agent.look().walk()), 2)
    agent.click(send)


def posts(page: Element, user: str) -> list[list[Element]]:
    """The four icons of each post by `user`, whose name comes first in the instruction."""
    return [icons(page.after(element), 4) for element in page.walk() if element.name == user][1:]


@solves("social-media")
def social_media(agent: Agent) -> None:
    user, action = agent.match(r'user (@\S+?) , click on the "(.+?)"')
    *buttons, more = posts(agent.look(), user)[0]
    if action in (names := ["Reply", "Retweet", "Like"]):
        return agent.click(buttons[names.index(action)])
    agent.click(more)
    agent.click(quoted(f"{action} {user}") if action in ("Mute", "Block") else f"list > {quoted(action)}")


@solves("social-media-all", "social-media-some")
def social_media_posts(agent: Agent) -> None:
    action, count, user = agent.match(r'"(.+?)" button on (all|\d+) posts? by (@\S+)')
    for post in posts(agent.look(), user)[: None if count == "all" else int(count)]:
        agent.click(post[["Reply", "Retweet", "Like", "Share"].index(action)])
    agent.submit()


def choose_trip(agent: Agent, wish: str) -> None:
    if wish in ("shortest", "longest"):
        costs = [60 * int(hours) + int(minutes) for hours, minutes in re.findall(r"(\d+)h (\d+)m", agent.read())]
    else:
        costs = [int(price) for price in re.findall(r"\$(\d+)", agent.read())]
    buttons = [button for button in agent.look().all("button") if button.name.startswith("Book")]
    agent.click(buttons[costs.index(max(costs) if wish in ("longest", "expensive") else min(costs))])


@solves("buy-ticket")
def buy_ticket(agent: Agent) -> None:
    choose_trip(agent, *agent.match(r"(cheapest|expensive|shortest|longest)"))


@solves("book-flight")
def book_flight(agent: Agent) -> None:
    wish, origin, destination, date = agent.match(r"Book the (\w+) .*? from: (.+?) to: (.+?)\son (\d+/\d+/\d+)")
    for field, place in (("From:", origin), ("To:", destination)):
        part = f"({place})" if re.fullmatch("[A-Z]{3}", place) else place
        agent.call("type", target=f"textbox {quoted(field)}", text=part)
        agent.call("wait", target="listitem[1]")
        agent.click(first([item for item in agent.look().all("listitem") if part in item.text], f"airport {place}"))
    pick_date(agent, "textbox[3]", date)
    agent.click('button "Search"')
    choose_trip(agent, wish)


@solves("search-engine")
def search_engine(agent: Agent) -> None:
    words, which = agent.match(r'enter "(.+?)" .* the (\d\w\w) search result')
    agent.set("textbox", words)
    agent.click('button "Search"')
    page, place = divmod(index(which), 3)
    if page:
        agent.click(f'link "{page + 1}"')
    agent.click(agent.look().all("link")[place])


@solves("phone-book")
def phone_book(agent: Agent) -> None:
    name, detail = agent.match(r"Find (.+?) in the contact book and click on their (\w+)")
    for _ in range(5):
        page = agent.look()
        if page.all("heading")[0].name == name:
            return agent.click(page.all("link")[["phone", "email", "address"].index(detail)])
        agent.click('link ">"')
    raise NotShown(f"the book has no {name}")


@solves("order-food")
def order_food(agent: Agent) -> None:
    """A dish is asked for by its name, or by the text of a picture beside it."""
    dishes, count, kind = agent.match(r"each item: (.+?) Appetizers|Order (\d) items that are (\S+)")
    page = agent.look()
    for name in [dish.strip() for dish in dishes.split(",")] if dishes else [kind] * int(count):
        agent.click(first([element for element in page.after(page.named(name)) if element.name == "+"], "plus sign"))
    agent.click('button "Order!"')


@solves("terminal")
def terminal(agent: Agent) -> None:
    (extension,) = agent.match(r"with the extension \.(\w+)|no file extension")
    agent.call("type", target="textbox", text="ls", submit=True)
    (listing,) = agent.match(r"user\$ ls (.+?) user\$")
    name = next(name for name in listing.split() if name.partition(".")[2] == extension)
    agent.call("type", text=f"rm {name}", submit=True)
