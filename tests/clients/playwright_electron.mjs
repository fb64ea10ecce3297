// Playwright starts an Electron app and reads its page. Aquarium fills that page in by its tree.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const { _electron } = createRequire(inRepo("target/node/"))("playwright-core");

const app = await _electron.launch({ executablePath: "electron", args: [inRepo("tests/apps/electron")] });
const page = await app.firstWindow();
await page.locator("#name").waitFor();
execFileSync(process.env.AQUARIUM_PROGRAM, ["set", 'textbox "Name"', "Zoë", "--source", "tree"], { stdio: "inherit" });
console.log("the page has", await page.locator("#name").inputValue());
// Playwright 1.66 cannot call into an Electron as old as this one, so its `close` would never return.
app.process().kill();
