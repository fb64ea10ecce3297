"""A small MCP client over stdio, the same for every contender."""

import base64
import json
import subprocess
import time
from typing import Any

Json = dict[str, Any]


class Client:
    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, env=env, cwd=env["HOME"], stdin=pipe, stdout=pipe)
        self.last_id = 0
        client = {"name": "bench", "version": "1"}
        greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.instructions: str = self.request("initialize", greeting).get("instructions", "")
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Json) -> Json:
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while (response := json.loads(self.process.stdout.readline())).get("id") != self.last_id:
            pass
        result: Json = response["result"]
        return result

    def tool_list(self) -> bytes:
        return json.dumps(self.request("tools/list", {}), separators=(",", ":"), ensure_ascii=False).encode()

    def call(self, tool: str, /, **arguments: object) -> bytes:
        """The picture in the answer, or else its text."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool} {arguments}: {result['content']}")
        pictures = [base64.b64decode(part["data"]) for part in result["content"] if part["type"] == "image"]
        return pictures[0] if pictures else "\n".join(part["text"] for part in result["content"]).encode()

    def call_at_once(self, tool: str, calls: list[Json]) -> list[float]:
        """Sends them all before it reads an answer. Returns when each answer came, in milliseconds from the start."""
        assert self.process.stdout
        began = time.perf_counter()
        for arguments in calls:
            self.last_id += 1
            self.send({"id": self.last_id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
        times: list[float] = []
        while len(times) < len(calls):
            if "id" in (response := json.loads(self.process.stdout.readline())):
                assert not response["result"].get("isError"), response
                times.append((time.perf_counter() - began) * 1000)
        return times

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()
