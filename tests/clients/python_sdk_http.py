"""Two clients of the official Python SDK fill in a form each, at once. Usage: URL TOKEN FORM LOG_FOLDER"""

import asyncio
import sys

from mcp import ClientSession
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client


async def fill_in(url, token, form, folder, name, both):
    http = create_mcp_http_client(headers={"Authorization": f"Bearer {token}"})
    # One names its session in the address, and the other in each call.
    url, named = (f"{url}?session={name}", {}) if name == "ada" else (url, {"session": name})
    async with http, streamable_http_client(url, http_client=http) as streams, ClientSession(*streams[:2]) as session:
        await session.initialize()

        async def call(tool, **arguments):
            await both.wait()
            result = (await session.call_tool(tool, {**named, **arguments})).model_dump(by_alias=True)
            assert not result["isError"], result
            return result["content"]

        await call("agent_session_start")
        command, env = ["/usr/bin/python3", form], [f"FORM_LOG={folder}/{name}"]
        await call("agent_open_app", command=command, env=env, timeout_ms=50_000)
        await call("agent_set_value", target="Name", value=name, timeout_ms=30_000)
        await call("agent_click", target="Greet", timeout_ms=30_000)
        assert f'"{name}"' in (await call("agent_snapshot", timeout_ms=30_000))[0]["text"]
        assert (await call("agent_screenshot"))[1]["mimeType"] == "image/png"


async def main(*arguments):
    both = asyncio.Barrier(2)
    await asyncio.gather(*(fill_in(*arguments, name, both) for name in ["ada", "bob"]))


asyncio.run(main(*sys.argv[1:]))
