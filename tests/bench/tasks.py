"""Ten whole tasks in pages, and how much a model reads for them. What a task changes is checked in its app."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import sites
from agents import Agent
from sites import Sites
from timing import Stopwatch


def stored(site: Sites, query: str) -> list[object]:
    with closing(sqlite3.connect(site.database)) as database:
        return [row[0] for row in database.execute(query)]


def sign_in(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.admin}/")
    agent.fill("Username:", "admin")
    agent.fill("Password:", sites.PASSWORD)
    agent.follow("button", "Log in")
    agent.see("Site administration")
    assert stored(site, "select username from auth_user where last_login is not null") == ["admin"]


def add_a_group(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.admin}/auth/group/add/")
    agent.fill("Name:", "Editors")
    agent.follow("button", "Save")
    agent.see("was added successfully")
    assert stored(site, "select name from auth_group") == ["Editors"]


def add_a_user(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.admin}/auth/user/add/")
    agent.fill("Username:", "visitor")
    agent.fill("Password:", sites.PASSWORD)
    agent.fill("Password confirmation:", sites.PASSWORD)
    agent.follow("button", "Save")
    agent.see("was added successfully")
    assert stored(site, "select count(*) from auth_user where username = 'visitor'") == [1]


def search_and_edit(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.admin}/auth/user/")
    agent.fill("Search", "user212")
    agent.follow("button", "Search")
    agent.follow("link", "user212")
    agent.fill("Email address:", "moved@example.test")
    agent.follow("button", "Save")
    agent.see("was changed successfully")
    assert stored(site, "select username from auth_user where email = 'moved@example.test'") == ["user212"]


def promote_a_far_row(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.admin}/auth/user/")
    agent.follow("link", "user087")
    agent.click("checkbox", "Staff status")
    agent.follow("button", "Save")
    agent.see("was changed successfully")
    assert stored(site, "select username from auth_user where is_staff order by id") == ["admin", "user087"]


def delete_two_rows(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.admin}/auth/user/")
    for name in ["user002", "user004"]:
        agent.click("checkbox", f"Select this object for an action - {name}")
    agent.choose("Action:", "Delete selected users")
    agent.follow("button", "Go")
    agent.follow("button", "Yes, I’m sure")
    agent.see("Successfully deleted 2 users")
    assert stored(site, "select count(*) from auth_user where username between 'user001' and 'user005'") == [3]


def filter_a_list(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.admin}/")
    agent.follow("link", "Users")
    agent.fill("Search", "user24")
    agent.follow("button", "Search")
    agent.see("user249@example.test")


def browse_a_manual(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.manual}/index.html")
    agent.follow("link", "Tutorial")
    agent.follow("link", "5. Data Structures")
    agent.see("Add an item to the end of the list")
    assert "/tutorial/datastructures.html" in site.requests


def look_up_a_function(agent: Agent, site: Sites) -> None:
    agent.go(f"{site.manual}/library/shlex.html")
    agent.see("Return a shell-escaped version of the string")


def try_an_api(agent: Agent, site: Sites) -> None:
    agent.go(site.api)
    agent.wait_for("List stock")
    agent.click("button", "GET /stock List stock")
    agent.wait_for("Try it out")
    agent.click("button", "Try it out")
    agent.fill("sku", "A-113")
    agent.click("button", "Execute")
    agent.wait_for("17 in stock")
    assert "/stock?sku=A-113" in site.requests


ALL = [
    *(sign_in, add_a_group, add_a_user, search_and_edit, promote_a_far_row, delete_two_rows, filter_a_list),
    *(browse_a_manual, look_up_a_function, try_an_api),
]


def measure(start: Callable[[dict[str, str]], Agent], env: dict[str, str]) -> Stopwatch:
    watch, agent = Stopwatch(), start(env)
    with sites.serving(Path(env["HOME"])) as site, closing(agent.client):
        for task in ALL:
            before = agent.answer_bytes
            task(agent, site)
            watch.samples[f"{task.__name__.replace('_', ' ').capitalize()}, KB"] = [
                (agent.answer_bytes - before) / 1000
            ]
    watch.samples["Tool list and instructions, KB"] = [agent.fixed_bytes / 1000]
    watch.samples["All ten, with the tool list once, KB"] = [(agent.fixed_bytes + agent.answer_bytes) / 1000]
    watch.samples["All ten, with the tool list for each, KB"] = [
        (agent.fixed_bytes * len(ALL) + agent.answer_bytes) / 1000
    ]
    watch.samples["Calls"] = [agent.calls]
    return watch
