// The cases, in Playwright Test and in our fixture. PAGE is the page's address, and BROWSER a command that shows it alone.
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";

import { expect as theirs } from "@playwright/test";
import { expect as ours, test } from "aquarium-desktop/playwright";

const [PATIENT, BRIEF] = [20_000, 300];
const KINDS = { agrees: ["gives", "gives"], fails: ["fails", "fails"], raises: ["gives", "fails"] };

async function outcome(source, page, owner, expect, timeout) {
  await owner.setDefaultTimeout(timeout);
  try {
    const value = await new Function("page", "expect", `return ${source}`)(page, expect.configure({ timeout }));
    return ["gives", source.includes("selectOption") ? null : (value ?? null)];
  } catch (error) {
    if (error instanceof TypeError) throw error;
    return ["fails", error.message];
  }
}

test.use({ launchOptions: { executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim() } });

test("both agree, or ours raises", async ({ desktop, page }) => {
  test.setTimeout(0);
  const all = readFileSync(new URL("cases.txt", import.meta.url), "utf8").split("\n");
  const lines = all.filter((line) => line && !line.startsWith("#"));
  await page.goto(process.env.PAGE);
  const app = await desktop.open(JSON.parse(process.env.BROWSER));
  await app.getByText("The end").waitFor();
  const wrong = [];
  for (const line of lines) {
    const [, mark = "agrees", source] = /^(?:(fails|raises): )?(.*)$/.exec(line);
    const reference = await outcome(source, page, page, theirs, mark === "fails" ? BRIEF : PATIENT);
    const actual = await outcome(source, app, desktop, ours, mark === "agrees" ? PATIENT : BRIEF);
    const isSame = mark !== "agrees" || JSON.stringify(actual) === JSON.stringify(reference);
    if (!isSame || `${[reference[0], actual[0]]}` !== `${KINDS[mark]}`) wrong.push({ line, reference, actual });
  }
  theirs(wrong).toEqual([]);
  theirs(lines.length).toBeGreaterThan(100);
});
