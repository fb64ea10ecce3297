// Assertions. Each is one wait in the session, which tries until it holds or its time is up.

import type { Chain, Class } from "./chain.js";
import { Desktop } from "./desktop.js";
import {
  App,
  AppExpectations,
  DesktopExpectations,
  Locator,
  LocatorExpectations,
  Window,
  WindowExpectations,
} from "./generated-objects.js";

export const EXPECTATIONS = [
  [Locator, LocatorExpectations],
  [Window, WindowExpectations],
  [App, AppExpectations],
  [Desktop, DesktopExpectations],
] as const;

export function expectationsOf(subject: unknown, expecting: Chain["_expecting"]): Chain | undefined {
  const Its: Class | undefined = EXPECTATIONS.find(([Owner]) => subject instanceof Owner)?.[1];
  const chain = subject as Chain;
  return Its && Object.assign(new Its(chain._connection, chain._links), { _expecting: expecting });
}

type Negatable<T> = T & { not: T };

/** For any test runner. Playwright Test has its own, in `aquarium-desktop/playwright`. */
export function expect(subject: Locator, options?: { timeout?: number }): Negatable<LocatorExpectations>;
export function expect(subject: Window | App, options?: { timeout?: number }): Negatable<AppExpectations>;
export function expect(subject: Desktop, options?: { timeout?: number }): Negatable<DesktopExpectations>;
export function expect(subject: unknown, options?: { timeout?: number }): Chain {
  const expectations = expectationsOf(subject, { ...options });
  if (!expectations) throw new TypeError("expect takes a locator, a window, an app or a desktop");
  return Object.assign(expectations, { not: expectationsOf(subject, { ...options, isNot: true }) });
}
