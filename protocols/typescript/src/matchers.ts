// Our assertions as matchers of Playwright Test. For anything but our objects, each is Playwright's own.

import { type ExpectMatcherState, type MatcherReturnType, expect as base } from "@playwright/test";

import type { Desktop } from "./desktop.js";
import { AquariumError } from "./error.js";
import { EXPECTATIONS, expectationsOf } from "./expect.js";
import {
  type App,
  type AppExpectations,
  type DesktopExpectations,
  type Locator,
  type LocatorExpectations,
  REFUSED,
  type Window,
} from "./generated-objects.js";

type Matcher<Subject, Args extends unknown[]> = (
  this: ExpectMatcherState,
  subject: Subject,
  ...args: Args
) => Promise<MatcherReturnType>;
type MatchersOf<Subject, Expectations> = {
  [Name in keyof Expectations & `to${string}`]: Expectations[Name] extends (...args: infer Args) => unknown
    ? Matcher<Subject, Args>
    : never;
};
export type Matchers = MatchersOf<Locator, LocatorExpectations> &
  MatchersOf<Window | App, AppExpectations> &
  MatchersOf<Desktop, DesktopExpectations>;

function matcher(name: string): Matcher<unknown, unknown[]> {
  return async function (subject, ...args) {
    const { isNot, timeout } = this;
    const ours = expectationsOf(subject, { isNot, timeout });
    const theirs = (): object => (isNot ? base.configure({ timeout })(subject).not : base.configure({ timeout })(subject));
    const expectations = ours ?? theirs();
    const assertion: unknown = Reflect.get(expectations, name);
    if (typeof assertion !== "function") throw new TypeError(`${name} is no assertion of that kind of object`);
    try {
      await assertion.apply(expectations, args);
      return { name, pass: !isNot, message: () => "" };
    } catch (error) {
      const isUnmet = error instanceof AquariumError ? error.details["is_unmet"] : "matcherResult" in Object(error);
      if (!isUnmet) throw error;
      return { name, pass: isNot, message: () => (error as Error).message };
    }
  };
}

const names = [...EXPECTATIONS.flatMap(([, Its]) => Object.getOwnPropertyNames(Its.prototype)), ...Object.keys(REFUSED)];

export const matchers = Object.fromEntries(
  names.filter((name) => name.startsWith("to")).map((name) => [name, matcher(name)]),
) as unknown as Matchers;
