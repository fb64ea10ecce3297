// The fixture `desktop` for Playwright Test, and what a failed test leaves behind.

import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

import { type TestInfo, expect as baseExpect, test as base } from "@playwright/test";

import { Desktop, type DesktopOptions } from "./desktop.js";
import { matchers } from "./matchers.js";
import { type Place, program } from "./program.js";

export type { App, Locator, Window } from "./generated-objects.js";
export type { Desktop, DesktopOptions };

export interface DesktopFixtures {
  /** A session and a HOME of the test's own. */
  desktop: Desktop;
  /** For `test.use`, or for `use` in the config. */
  desktopOptions: DesktopOptions;
}

/** Gives what has gone wrong in the apps, and attaches how things stand if the test has failed. */
async function examine(desktop: Desktop, info: TestInfo): Promise<{ faults: string | null; hasFailed: boolean }> {
  // The test may have closed it.
  const faults = await desktop._call<string | null>("faults").catch(() => null);
  const hasFailed = faults !== null || info.status !== info.expectedStatus;
  const sections = hasFailed ? await desktop._call<[string, string][]>("how_things_stand").catch(() => []) : [];
  await Promise.all(sections.map(([title, body]) => info.attach(title, { body })));
  return { faults, hasFailed };
}

/** An assertion is a step already. A title has no arguments, since one may be a secret. */
function step<T>(call: string, location: Place | undefined, run: () => Promise<T>): Promise<T> {
  return /^(not_)?to_/.test(call) ? run() : base.step(call.replaceAll("_", " "), run, location && { location });
}

export const test = base.extend<DesktopFixtures>({
  desktopOptions: [{}, { option: true }],
  desktop: async ({ desktopOptions, actionTimeout, headless, testIdAttribute }, use, info) => {
    const trace = info.outputPath("aquarium-trace");
    const name = info.titlePath.join(" › ");
    const desktop = await Desktop.start({ watch: !headless, testIdAttribute, name, ...desktopOptions, trace });
    // An action that gives up says why, and one that the test's own timeout cuts off does not.
    desktop._connection.runner = { defaultTimeout: () => actionTimeout || (info.timeout * 2) / 3, step };
    await use(desktop);
    desktop._connection.runner = undefined;
    const { faults, hasFailed } = await examine(desktop, info);
    await desktop.close();
    if (hasFailed && desktop.trace) {
      await promisify(execFile)(program(), ["trace", "report", desktop.trace]);
      await info.attach("Desktop trace", { path: join(desktop.trace, "report.html") });
    } else {
      await rm(trace, { recursive: true, force: true });
    }
    if (faults) throw new Error(faults);
  },
});

export const expect = baseExpect.extend(matchers);
