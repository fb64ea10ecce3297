// Each of these fails, and another test looks at how that is reported.
import { writeFileSync } from "node:fs";

import { expect, test } from "aquarium-desktop/playwright";

const FORM = ["/usr/bin/python3", `${process.env["APPS"]}/gtk3_form.py`];

test("an assertion", async ({ desktop }) => {
  const form = await desktop.open(FORM);
  await expect(form.getByLabel("Name")).toHaveValue("x", { timeout: 9 });
});

test("a crash", async ({ desktop }) => {
  const form = await desktop.open(FORM);
  process.kill(form.pid, "SIGSEGV");
  await desktop.tools.wait({ window: "Form", state: "gone" });
});

test("a killed worker", async ({ desktop }) => {
  const form = await desktop.open(FORM);
  writeFileSync("left.json", JSON.stringify([[form.pid, desktop._connection.pid], desktop.home]));
  void form.getByText("never").waitFor({ timeout: 0 });
  process.kill(process.pid, "SIGKILL");
});
