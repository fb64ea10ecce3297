"""Runs a client against a model that makes the given calls in order. Usage: scripted_model.py CALLS COMMAND...

CALLS is a JSON list of [tool, arguments]. The model speaks the APIs of Anthropic, OpenAI and Google on a fixed port,
so run this in a network namespace. It prints what the client told the model of each call, as a JSON list.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
CALLS: list[tuple[str, Json]] = json.loads(sys.argv[1])
told: list[Any] = []


def next_call(results: list[Any]) -> tuple[str, Json] | None:
    """Each request repeats the conversation, so its results say how far the script has got."""
    told.extend(results[len(told) :])
    return CALLS[len(results)] if len(results) < len(CALLS) else None


def anthropic(request: Json) -> Iterator[Json]:
    blocks = [block for it in request["messages"] if isinstance(it["content"], list) for block in it["content"]]
    call = next_call([block["content"] for block in blocks if block["type"] == "tool_result"])
    usage = {"input_tokens": 1, "output_tokens": 1}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{len(told)}", "name": f"mcp__aquarium__{call[0]}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    message = {"id": f"msg_{len(told)}", "role": "assistant", "model": request["model"], "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def openai(request: Json) -> Iterator[Json]:
    call = next_call([item["output"] for item in request["input"] if item.get("type") == "function_call_output"])
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {"type": "function_call", "call_id": f"call_{len(told)}", "namespace": "mcp__aquarium"}
        item |= {"name": call[0], "arguments": json.dumps(call[1])}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"response_{len(told)}"}}


def google(request: Json) -> Iterator[Json]:
    parts = [part for content in request["contents"] for part in content["parts"]]
    call = next_call([part["functionResponse"] for part in parts if "functionResponse" in part])
    part = {"functionCall": {"name": f"mcp_aquarium_{call[0]}", "args": call[1]}} if call else {"text": "Done."}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        apis = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}
        api = next((api for end, api in apis.items() if self.path.partition("?")[0].endswith(end)), None)
        if not api:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", 8000), Model).serve_forever, daemon=True).start()
subprocess.run(sys.argv[2:], stdout=sys.stderr, check=True, timeout=120)
print(json.dumps(told))
