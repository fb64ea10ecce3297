"""One headless session, driven over MCP."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path

from windows import Json

WIDTH, HEIGHT = 1100, 760


class Session:
    def __init__(
        self,
        aquarium: str,
        scale: float = 1,
        answer: str = "allow_once",
        flags: tuple[str, ...] = (),
        keeps_trees: bool = False,
    ) -> None:
        """`answer` is given to each question of the gate. With `keeps_trees`, the latest raw trees lie in `home`."""
        self.answer = answer
        self.folder = tempfile.TemporaryDirectory(prefix="hunt-", ignore_cleanup_errors=True)
        self.home = Path(self.folder.name)
        env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "XDG_RUNTIME_DIR": str(self.home), "LANG": "C.UTF-8"}
        env |= {"AQUARIUM_RECORD_TREES": str(self.home)} if keeps_trees else {}
        env |= {name: value for name, value in os.environ.items() if name.startswith("AQUARIUM_")}
        command = [aquarium, "mcp", "--output", "json", *flags]
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.last_id = 0
        client = {"name": "hunt", "version": "1"}
        offers: Json = {"elicitation": {}}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": offers, "clientInfo": client})
        self.send({"method": "notifications/initialized"})
        self.ok("session_start", headless=True, scale=scale, width=int(WIDTH * scale), height=int(HEIGHT * scale))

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
                self.send({"id": message["id"], "result": {"action": "accept", "content": {"answer": self.answer}}})
            elif message.get("id") == self.last_id:
                return dict(message["result"])
        raise ConnectionError("aquarium mcp has ended")

    def call(self, tool: str, /, **arguments: object) -> Json:
        """The answer's envelope."""
        result = self.request("tools/call", {"name": f"agent_{tool}", "arguments": arguments})
        return dict(json.loads(result["content"][0]["text"]))

    def ok(self, tool: str, /, **arguments: object) -> Json:
        answer = self.call(tool, **arguments)
        if not answer["ok"]:
            raise RuntimeError(f"{tool} {arguments}: {answer['error']['message']}")
        return dict(answer["data"])

    def screenshot(self, **arguments: object) -> bytes:
        result = self.request("tools/call", {"name": "agent_screenshot", "arguments": arguments})
        return base64.b64decode(result["content"][1]["data"])

    def close(self) -> None:
        assert self.process.stdin
        self.answer = "allow_once"
        self.ok("session_stop")
        self.process.stdin.close()
        self.process.wait()
        self.folder.cleanup()
