// Playwright drives the page, and Aquarium the native menu and the file dialog.
// Install electron, @playwright/test and Aquarium's npm package here, then run `npx playwright test`.
import { readFileSync } from "node:fs";

import { _electron as electron } from "@playwright/test";
import { expect, test } from "aquarium-desktop/playwright";

test("saves a note through the native menu", async ({ desktop }, info) => {
  const app = await electron.launch({ args: [__dirname], env: desktop.env, executablePath: process.env["ELECTRON"] });
  const page = await app.firstWindow();
  await page.getByLabel("Note").fill("Hello");

  await desktop.menu("File > Save As");
  await desktop.chooseFile(info.outputPath("note.txt"));

  await expect(page.getByRole("status")).toHaveText("Saved");
  expect(readFileSync(info.outputPath("note.txt"), "utf8")).toBe("Hello");
  await Promise.all([app.waitForEvent("close"), desktop.menu("File > Quit")]);
});
