"""The same work, in each contender's own tools."""

import shlex
from pathlib import Path
from typing import Protocol

from client import Client

REPO = Path(__file__).resolve().parents[2]
PROGRAM = str(REPO / "target/release/aquarium")
NODE_PEERS = REPO / "target/peers/node/node_modules"
FORM = ["/usr/bin/python3", str(REPO / "tests/apps/gtk3_form.py")]


class Contender(Protocol):
    client: Client

    def start(self) -> object: ...
    def stop(self) -> object: ...
    def open_form(self, variables: list[str]) -> object: ...
    def click(self, name: str) -> object: ...
    def touch(self, name: str) -> object:
        """Changes the screen, without reading the tree afterwards."""

    def five_steps(self, name: str) -> object: ...
    def clear_notes(self) -> object: ...
    def type(self, text: str) -> object: ...
    def screenshot(self) -> bytes: ...
    def snapshot(self) -> bytes: ...


class Aquarium:
    def __init__(self, env: dict[str, str]) -> None:
        self.client = Client([PROGRAM, "mcp", "--headless"], env)

    def start(self) -> object:
        return self.client.call("agent_session_start")

    def stop(self) -> object:
        return self.client.call("agent_session_stop")

    def open_form(self, variables: list[str]) -> object:
        return self.client.call("agent_open_app", command=FORM, env=variables)

    def click(self, name: str) -> object:
        return self.client.call("agent_click", target=name)

    def touch(self, name: str) -> object:
        return self.client.call("agent_click", target=f'button "{name}"', observe="none")

    def five_steps(self, name: str) -> object:
        steps = [
            ("agent_set_value", {"target": 'textbox "Name"', "value": name}),
            ("agent_click", {"target": 'checkbox "Subscribe"'}),
            ("agent_click", {"target": 'button "Ask"'}),
            ("agent_click", {"target": 'button "Yes"'}),
            ("agent_menu", {"path": "File > Export > As PDF"}),
        ]
        return [self.client.call(tool, **arguments) for tool, arguments in steps]

    def clear_notes(self) -> object:
        return self.client.call("agent_set_value", target='textbox "Notes"', value="")

    def type(self, text: str) -> object:
        return self.client.call("agent_type", text=text)

    def screenshot(self) -> bytes:
        return self.client.call("agent_screenshot")

    def snapshot(self) -> bytes:
        return self.client.call("agent_snapshot")


class Minion:
    def __init__(self, env: dict[str, str], program: str) -> None:
        self.client = Client([program, "mcp"], {**env, "MINION_BACKEND": "local"})

    def act(self, action: str, **arguments: object) -> object:
        return self.client.call("act", actions=[{"action": action, **arguments}])

    def start(self) -> object:
        return self.client.call("desktop", action="create", profile="base", name="bench", size="1280x800")

    def stop(self) -> object:
        return self.client.call("desktop", action="remove", desktop="bench")

    def open_form(self, variables: list[str]) -> object:
        self.client.call("run", command=shlex.join(["env", *variables, *FORM]), background=True)
        return self.act("wait_for", text="Greet", timeout=60)

    def click(self, name: str) -> object:
        return self.act("click", target=name)

    def touch(self, name: str) -> object:
        return self.client.call("act", actions=[{"action": "click", "target": f"button:{name}"}], observe="summary")

    def five_steps(self, name: str) -> object:
        self.act("fill", target="field:Name", text=name)
        self.click("Subscribe")
        self.click("Ask")
        self.click("Yes")
        return self.act("menu", item="File > Export > As PDF")

    def clear_notes(self) -> object:
        self.act("click", target="field:Notes")
        return self.act("key", keys="ctrl+a BackSpace")

    def type(self, text: str) -> object:
        return self.act("type", text=text)

    def screenshot(self) -> bytes:
        return self.client.call("screenshot")

    def snapshot(self) -> bytes:
        return self.client.call("see")
