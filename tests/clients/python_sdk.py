"""Drives a terminal through the official Python SDK. Usage: python_sdk.py AQUARIUM OUTPUT_FILE"""

import asyncio
import base64
import os
import re
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(program, output):
    server = StdioServerParameters(
        command=program, args=["mcp"], env={name: os.environ[name] for name in ["HOME", "PATH"]}
    )
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        assert "agent_click" in [tool.name for tool in (await session.list_tools()).tools]

        async def call(tool, **arguments):
            result = (await session.call_tool(tool, {"session": f"sdk-{os.getpid()}", **arguments})).model_dump(
                by_alias=True
            )
            assert not result["isError"], result
            return result["content"]

        await call("agent_session_start", headless=True)
        opened = await call("agent_open_app", command=["foot", "sh"])
        pid = re.search(r"pid (\d+)", opened[0]["text"])[1]
        await call("agent_type", text=f"echo 'héllo 世界' > {output}; printf '\\033]2;written\\007'", submit=True)
        await call("agent_wait", window="written")
        picture = (await call("agent_screenshot"))[1]
        assert base64.b64decode(picture["data"]).startswith(b"\x89PNG")
    print(pid)


asyncio.run(main(*sys.argv[1:]))
