"""A scripted stand-in for a model. It acts only on refs that it has read, and counts every byte of that."""

import os
import re
import shutil
import sys
from abc import ABC, abstractmethod

from client import Client
from contenders import NODE_PEERS, PROGRAM
from pages import BROWSERS


class Agent(ABC):
    """For what no answer on this page has shown, one that `looks` takes a snapshot, and then searches. The other only
    searches, so it has to know every name beforehand."""

    def __init__(self, client: Client, looks: bool) -> None:
        self.client, self.looks = client, looks
        self.fixed_bytes = len(client.instructions.encode() + client.tool_list())
        self.answer_bytes = self.calls = 0
        self.seen, self.has_looked = "", False

    def call(self, tool: str, /, **arguments: object) -> None:
        answer = self.client.call(tool, **arguments)
        if os.environ.get("BENCH_VERBOSE"):
            print(f">>> {tool} {arguments}: {len(answer)}\n{answer.decode()}", file=sys.stderr)
        self.answer_bytes += len(answer)
        self.calls += 1
        self.seen += f"\n{answer.decode()}"

    def leave_page(self) -> None:
        self.seen, self.has_looked = "", False

    def read(self, pattern: str, words: str) -> str:
        """The latest match among the answers on this page."""
        if not re.search(pattern, self.seen, re.MULTILINE) and self.looks and not self.has_looked:
            self.has_looked = True
            self.snapshot()
        if not re.search(pattern, self.seen, re.MULTILINE):
            self.search(words)
        found: list[str] = re.findall(pattern, self.seen, re.MULTILINE)
        assert found, f"no answer has {pattern}"
        return found[-1]

    def ref(self, role: str, name: str) -> str:
        return self.read(self.line_of(role, re.escape(name)), name)

    def see(self, words: str) -> None:
        # Not in a line that says what has gone, or what was searched for.
        self.read(rf"^(?!- @|Found |No ).*{re.escape(words)}", words)

    def follow(self, role: str, name: str) -> None:
        """A click that leads to another page."""
        ref = self.ref(role, name)
        self.leave_page()
        self.click_on(ref)

    def click(self, role: str, name: str) -> None:
        self.click_on(self.ref(role, name))

    @abstractmethod
    def line_of(self, role: str, name: str) -> str:
        """A pattern whose group is the ref."""

    @abstractmethod
    def go(self, url: str) -> None: ...
    @abstractmethod
    def snapshot(self) -> None: ...
    @abstractmethod
    def search(self, words: str) -> None: ...
    @abstractmethod
    def wait_for(self, words: str) -> None: ...
    @abstractmethod
    def click_on(self, ref: str) -> None: ...
    @abstractmethod
    def fill(self, name: str, text: str) -> None: ...
    @abstractmethod
    def choose(self, name: str, option: str) -> None: ...


class OnAquarium(Agent):
    def __init__(self, env: dict[str, str], looks: bool) -> None:
        # The person's questions go to the person, and the peer asks none.
        super().__init__(Client([PROGRAM, "mcp", "--headless", "--ceiling", "L4"], env), looks)

    def line_of(self, role: str, name: str) -> str:
        return rf'^(?!- ).*?(@\w+:e\d+) {role} "{name}"'

    def call(self, tool: str, /, **arguments: object) -> None:
        super().call(tool, **arguments)
        # A browser that has a window offers to save passwords.
        self.seen, _, offer = self.seen.partition('alert "Save password?"')
        for ref in re.findall(self.line_of("button", "Never"), offer, re.MULTILINE):
            super().call("agent_click", target=ref)
        self.seen += offer.partition('link "Password Manager"')[2]

    def go(self, url: str) -> None:
        if self.calls:
            self.call("agent_key", keys="ctrl+l")
            self.leave_page()
            self.call("agent_type", text=url, submit=True)
        else:
            self.call("agent_open_app", command=[*BROWSERS["Chromium"], url])

    def snapshot(self) -> None:
        self.call("agent_snapshot")

    def search(self, words: str) -> None:
        self.call("agent_find", text=words)

    def wait_for(self, words: str) -> None:
        self.call("agent_wait", text=words)

    def click_on(self, ref: str) -> None:
        self.call("agent_click", target=ref)

    def fill(self, name: str, text: str) -> None:
        self.call("agent_set_value", target=self.ref("textbox", name), value=text)

    def choose(self, name: str, option: str) -> None:
        self.call("agent_set_value", target=self.ref("combobox", name), value=option)


class OnPlaywright(Agent):
    def __init__(self, env: dict[str, str], looks: bool) -> None:
        server = [str(NODE_PEERS / ".bin/playwright-mcp"), "--headless", "--isolated", "--viewport-size=1280x800"]
        server += [f"--executable-path={shutil.which('chromium')}", *["--no-sandbox"] * (os.getuid() == 0)]
        super().__init__(Client(server, env | {"PATH": os.environ["PATH"]}), looks)

    def line_of(self, role: str, name: str) -> str:
        return rf'{"(?:textbox|searchbox)" if role == "textbox" else role} "{name}".*?\[ref=(\w+)\]'

    def go(self, url: str) -> None:
        self.leave_page()
        self.call("browser_navigate", url=url)

    def snapshot(self) -> None:
        self.call("browser_snapshot")

    def search(self, words: str) -> None:
        self.call("browser_find", text=words)

    def wait_for(self, words: str) -> None:
        self.call("browser_wait_for", text=words)

    def click_on(self, ref: str) -> None:
        self.call("browser_click", target=ref)

    def fill(self, name: str, text: str) -> None:
        self.call("browser_type", target=self.ref("textbox", name), text=text)

    def choose(self, name: str, option: str) -> None:
        self.call("browser_select_option", target=self.ref("combobox", name), values=[option])
