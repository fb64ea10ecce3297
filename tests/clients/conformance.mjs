// Runs scenarios of the MCP conformance suite. Usage: NODE_PREFIX PORT TOKEN SCENARIO...
// The suite cannot send a token, so a proxy adds it and changes nothing else.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, request } from "node:http";

const [prefix, port, token, ...scenarios] = process.argv.slice(2);
const proxy = createServer((from, to) => {
  const headers = { ...from.headers, authorization: `Bearer ${token}` };
  const onward = request({ host: "127.0.0.1", port, path: from.url, method: from.method, headers }, (answer) => {
    to.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(to);
  });
  from.pipe(onward).on("error", () => to.destroy());
  to.on("close", () => onward.destroy());
}).listen(0, "127.0.0.1");
await once(proxy, "listening");

const [suite, url] = [`${prefix}/node_modules/.bin/conformance`, `http://127.0.0.1:${proxy.address().port}/mcp`];
// The suite imports fs.globSync, which came with Node 22, and these scenarios never call it.
const asModule = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const olderFs = asModule('export * from "node:fs"; export { default } from "node:fs"; export const globSync = null;');
const hook = asModule(`export const resolve = (name, from, next) => next(name === "fs" ? "${olderFs}" : name, from);`);
const flags = fs.globSync ? [] : ["--import", asModule(`import { register } from "node:module"; register("${hook}");`)];
let failures = 0;
for (const scenario of scenarios) {
  const words = [...flags, suite, "server", "--url", url, "--scenario", scenario];
  const run = spawn(process.execPath, words, { stdio: "inherit" });
  failures += (await once(run, "exit"))[0] !== 0;
}
process.exit(failures);
