// The npm package, against apps that log what they get. APPS is the folder of those.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

import { AquariumError, Desktop, expect as plainExpect } from "aquarium-desktop";
import { expect, test } from "aquarium-desktop/playwright";

const app = (name: string) => ["/usr/bin/python3", `${process.env["APPS"]}/${name}`];
const env = { FORM_LOG: "/dev/stdout" };

test("saves a note", async ({ desktop }, info) => {
  const editor = await desktop.open("mousepad");
  await editor.getByRole("textbox").fill("Hello");
  await expect(editor.getByRole("textbox")).toHaveValue("Hello");
  await editor.menu("File > Save As");
  await desktop.chooseFile(info.outputPath("note.txt"));
  await expect(editor).toHaveTitle(/note\.txt/);
  expect(readFileSync(info.outputPath("note.txt"), "utf8").trim()).toBe("Hello");
});

test("a wait that has begun lets an action through", async ({ desktop }) => {
  const form = await desktop.open(app("gtk3_form.py"), { env });
  const [main] = await form.windows();
  const waiting = form.getByRole("dialog").waitFor({ timeout: 0 });
  await form.getByRole("button", { name: "Ask" }).click();
  await waiting;
  const dialog = (await form.windows())[1]!;
  await expect(dialog).not.toHaveTitle(await main!.title());
  await dialog.close();
  expect([await dialog.isClosed(), await main!.isClosed()]).toEqual([true, false]);
  expect((await form.screenshot()).subarray(1, 4).toString()).toBe("PNG");
});

test("it works with no fixture, and its errors start in the test", async () => {
  await using desktop = await Desktop.start({ width: 900 });
  const form = await desktop.open(...app("qt_form.py"), { env });
  await form.getByLabel("Name").fill("Zoë");
  await plainExpect(desktop).toHaveOutput('["name", ');
  await plainExpect(form.getByLabel("Name")).not.toBeEmpty();
  expect(await desktop.tools.status()).toMatchObject({ width: 900 });
  const error = await form.getByRole("button", { name: "Row 1" }).click().catch((it: unknown) => it);
  if (!(error instanceof AquariumError)) throw new Error("it was clicked");
  expect(error.code).toBe("AMBIGUOUS_TARGET");
  expect(error.message).toContain('match getByRole("button", { name: "Row 1" })');
  expect(error.stack!.split("\n").find((line) => line.startsWith("    at "))).toContain("passing.spec.ts");
  await expect(form.locator("#title").count()).rejects.toThrow("Use `getByRole`");
  expect(await form.output()).not.toContain("click");
  await desktop.close();
  await expect(form.title()).rejects.toThrow("has been closed");
});

test("a bad start says why", async () => {
  await expect(Desktop.start({ from: "absent" })).rejects.toThrow("there is no profile absent");
  await expect(Desktop.start({ flags: ["--nonsense"] })).rejects.toThrow("--nonsense");
});

test.describe.serial("profiles", () => {
  const append = async (desktop: Desktop, line: string) => {
    const editor = await desktop.open("sh", "-c", `echo ${line} >> ~/note; exec mousepad ~/note`);
    return editor.getByRole("textbox").inputValue();
  };

  test.describe("set up", () => {
    test.use({ desktopOptions: { profile: "ready" } });
    test("once", async ({ desktop }) => expect(await append(desktop, "ready")).toBe("ready\n"));
  });

  test.describe("start", () => {
    test.use({ desktopOptions: { from: "ready" } });
    for (const line of ["one", "two"]) {
      test(line, async ({ desktop }) => expect(await append(desktop, line)).toBe(`ready\n${line}\n`));
    }
  });
});

test("an action's time follows the test's", async ({ desktop }) => {
  const form = await desktop.open(app("gtk3_form.py"));
  test.setTimeout(15_000);
  await expect(form.getByRole("button", { name: "Nowhere" }).click()).rejects.toThrow("nothing matches");
});

test("a desktop that is never closed lets its program end", async () => {
  const script = `require("aquarium-desktop").Desktop.start().then((it) => console.log(it.home))`;
  const home = execFileSync(process.execPath, ["-e", script], { encoding: "utf8", timeout: 60_000 }).trim();
  expect(home).toMatch(/home$/);
  await expect.poll(() => existsSync(home), { timeout: 30_000 }).toBe(false);
});
