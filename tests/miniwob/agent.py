"""What a solver has to work with: the default tools of one `aquarium mcp`, and nothing of the page's script."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


class CallFailed(Exception):
    def __init__(self, tool: str, arguments: Json, error: Json) -> None:
        super().__init__(f"{tool} {json.dumps(arguments)}: {error['code']}: {error['message']}")
        self.code: str = error["code"]


class NotShown(Exception):
    """The answers lack something that the solver needs."""


@dataclass
class Element:
    ref: str
    role: str
    name: str
    value: str
    states: list[str]
    actions: list[str]
    children: list["Element"]

    @classmethod
    def of(cls, node: Json) -> "Element":
        children = [cls.of(child) for child in node.get("children", [])]
        return cls(
            node["ref"], node["role"], node["name"], node["value"] or "", node["states"], node["actions"], children
        )

    def walk(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.walk()

    def all(self, role: str) -> list["Element"]:
        return [element for element in self.walk() if element.role == role]

    def after(self, mark: "Element") -> list["Element"]:
        """What follows `mark` in reading order."""
        elements = list(self.walk())
        return elements[elements.index(mark) + 1 :]

    def named(self, name: str) -> "Element":
        return first([element for element in self.walk() if element.name == name], f'"{name}"')

    @property
    def text(self) -> str:
        return self.name or " ".join(filter(None, (child.text for child in self.children)))

    @property
    def is_icon(self) -> bool:
        return not self.text and "click" in self.actions and not self.children

    def outline(self, depth: int = 0) -> str:
        line = f"{'  ' * depth}{self.ref} {self.role} {self.name!r} {self.value[:40]!r} {self.states} {self.actions}"
        return "\n".join([line, *(child.outline(depth + 1) for child in self.children)])


Target = Element | str


def first(elements: list[Element], what: str) -> Element:
    if not elements:
        raise NotShown(f"the snapshot has no {what}")
    return elements[0]


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def index(ordinal: str) -> int:
    """0 for "1st"."""
    return int(ordinal[:-2]) - 1


class Agent:
    def __init__(self, aquarium: str, env: dict[str, str], verbose: bool) -> None:
        command = [aquarium, "mcp", "--output", "json", "--headless"]
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.verbose = verbose
        self.last_id = 0
        self.click_seconds: list[float] = []
        # What the stand-in person has been asked. They allow each action once.
        self.questions: list[str] = []
        # The page's own element. Selectors are looked for within it, and not in the browser's toolbar.
        self.document = ""
        client = {"name": "miniwob", "version": "1"}
        offers: Json = {"elicitation": {}}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": offers, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Json) -> Json:
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("method") == "elicitation/create":
                self.questions.append(message["params"]["message"])
                self.send({"id": message["id"], "result": {"action": "accept", "content": {"answer": "allow_once"}}})
            elif message.get("id") == self.last_id:
                return dict(message)
        raise ConnectionError("aquarium mcp has ended")

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()

    def call(self, tool: str, /, **arguments: object) -> Json:
        tool = f"agent_{tool}"
        for key in ("target", "to_target", "root"):
            if key in arguments:
                arguments[key] = self.locate(arguments[key])
        started = time.monotonic()
        response = self.request("tools/call", {"name": tool, "arguments": arguments})
        seconds = time.monotonic() - started
        if "error" in response:
            raise CallFailed(tool, arguments, response["error"])
        envelope = json.loads(next(part["text"] for part in response["result"]["content"] if part["type"] == "text"))
        if not envelope["ok"]:
            raise CallFailed(tool, arguments, envelope["error"])
        data: Json = envelope["data"]
        if tool == "agent_click":
            self.click_seconds.append(seconds)
        if self.verbose:
            print(f"{tool} {arguments} {data.get('delivery', 'ok')} {seconds * 1000:.0f} ms", file=sys.stderr)
            if "tree" in data:
                print(Element.of(data["tree"]).outline(1), file=sys.stderr)
        return data

    def locate(self, target: object) -> str:
        if isinstance(target, Element):
            return target.ref
        return self.document if target == "document" else f"{self.document} > {target}"

    def enter(self, title: str) -> None:
        """Waits for the page with this title, and works in it from now on."""
        self.document = f"document {quoted(title)}"
        self.call("wait", target="document", timeout_ms=30_000)

    def look(self) -> Element:
        """The page's tree, less the benchmark's score board: a canvas, and the eight texts after it."""
        page = Element.of(self.call("snapshot", root="document")["tree"])
        if len(page.children) == 1:
            # The body, which is an element of its own if the page listens to it.
            page = page.children[0]
        names = [child.name for child in page.children]
        if "Last reward:" in names:
            board = names.index("Last reward:")
            del page.children[board - 1 : board + 8]
        return page

    def read(self, target: Target = "document") -> str:
        text: str = self.call("read", target=target)["text"]
        return text

    def match(self, pattern: str) -> tuple[str, ...]:
        """The groups of `pattern` in the page's text, trimmed. A space in it also matches a line break or nothing."""
        text = " ".join(self.read().split())
        if not (found := re.search(pattern.replace(" ", " ?"), text)):
            raise NotShown(f"{pattern!r} is not in {text!r}")
        return tuple(group.strip() for group in found.groups(""))

    def click(self, target: Target, **arguments: object) -> None:
        self.call("click", target=target, **arguments)

    def set(self, target: Target, value: object) -> None:
        self.call("set_value", target=target, value=str(value))

    def submit(self) -> None:
        self.click('button "Submit"')


Solver = Callable[[Agent], None]
SOLVERS: dict[str, Solver] = {}


def solves(*tasks: str) -> Callable[[Solver], Solver]:
    def register(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(tasks, solver))
        return solver

    return register
