// Fills in the form through the official TypeScript SDK. Usage: node typescript_sdk.mjs SDK_DIR AQUARIUM FORM LOG
import assert from "node:assert";
import { createRequire } from "node:module";

const [sdkDir, program, form, log] = process.argv.slice(2);
const require = createRequire(`${sdkDir}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command: program, args: ["mcp", "--headless"], env: process.env }));
assert((await client.listTools()).tools.some((tool) => tool.name === "agent_click"));

async function call(name, args) {
  const result = await client.callTool({ name, arguments: { timeout_ms: 30000, ...args } });
  assert(!result.isError, JSON.stringify(result));
  return result.content;
}

await call("agent_open_app", { command: ["/usr/bin/python3", form], env: [`FORM_LOG=${log}`] });
const [ref] = (await call("agent_snapshot", {}))[0].text.match(/@\S+(?= button "Greet")/);
await call("agent_set_value", { target: "Name", value: "Ada" });
assert.equal((await call("agent_click", { target: ref, observe: "screenshot" }))[1].mimeType, "image/png");
await client.close();
