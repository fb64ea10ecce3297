// Drive and test Linux desktop apps, by the names of things on screen.

export type { Text } from "./chain.js";
export { Desktop, type DesktopOptions, type OpenOptions } from "./desktop.js";
export { AquariumError } from "./error.js";
export { expect } from "./expect.js";
export type * from "./generated.js";
export { App, Locator, Window } from "./generated-objects.js";
