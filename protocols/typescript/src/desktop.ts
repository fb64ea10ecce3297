import { CLASSES, Chain } from "./chain.js";
import { AquariumError } from "./error.js";
import { Tools } from "./generated.js";
import { App, DesktopCalls, Locator, REFUSED, Window } from "./generated-objects.js";
import { Connection, callersFrames } from "./program.js";

export interface DesktopOptions {
  width?: number;
  height?: number;
  scale?: number;
  /** The apps' language, such as de_DE. */
  locale?: string;
  dark?: boolean;
  /** Start with a copy of this profile, which stays as it is. */
  from?: string;
  /** Keep the apps' HOME as this profile. */
  profile?: string;
  /** With "id", a page's test ids are its `id` attributes. */
  testIdAttribute?: string;
  /** Show it in a viewer. */
  watch?: boolean;
  /** Record each step, in a new folder under this one. */
  trace?: string;
  /** The title of its trace. */
  name?: string;
  /** Those of the command line, such as `--offline`. */
  flags?: readonly string[];
}

export interface OpenOptions {
  env?: Readonly<Record<string, string>>;
  cwd?: string;
  /** First close the app that was opened with this command. */
  restart?: boolean;
  timeout?: number;
}

interface Started {
  home: string;
  trace: string | null;
  env: Record<string, string>;
}

type Words<Options> = Array<string | readonly string[]> | [...Array<string | readonly string[]>, Options];

function split<Options extends object>(given: Words<Options>): [unknown[], Options | undefined] {
  const last = given.at(-1);
  const hasOptions = typeof last === "object" && !Array.isArray(last);
  return hasOptions ? [given.slice(0, -1).flat(), last as Options] : [given.flat(), undefined];
}

/** A session of its own, with an empty HOME. Both go when it is closed. */
export class Desktop extends DesktopCalls implements AsyncDisposable {
  readonly tools: Tools = new Tools(this);
  readonly home: string;
  /** The folder of its trace. */
  readonly trace: string | null;
  /** The whole environment for a program that is to show its windows here, as Playwright's `_electron.launch` takes it. */
  readonly env: Record<string, string>;

  private constructor(connection: Connection, started: Started) {
    super(connection, []);
    ({ home: this.home, trace: this.trace, env: this.env } = started);
  }

  static async start({ watch, trace, flags = [], ...options }: DesktopOptions = {}): Promise<Desktop> {
    const connection = new Connection([...(watch ? ["--watch"] : []), ...(trace ? ["--trace", trace] : []), ...flags]);
    try {
      return new Desktop(connection, await new Chain(connection, [])._call("start", { ...options, language: "typescript" }));
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  close(): Promise<void> {
    return this._connection.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Any tool, by its name or its command's. Gives its data. */
  call<T = unknown>(tool: string, args?: object): Promise<T> {
    return this._call("tool", { name: tool, arguments: args });
  }

  /** Takes a program and its arguments. */
  open(...command: Words<OpenOptions>): Promise<App> {
    const [words, options] = split(command);
    return this._call("open", { command: words, ...options });
  }

  /** Waits for an Open, Save or folder dialog, fills it in and accepts it. */
  chooseFile(...paths: Words<{ timeout?: number }>): Promise<void> {
    const [words, options] = split(paths);
    return this._call("choose_file", { paths: words, ...options });
  }
}

CLASSES.set("App", App).set("Locator", Locator).set("Window", Window);

// The types lack these, and a test runner may not check types.
for (const [name, [message, suggestion]] of Object.entries(REFUSED)) {
  Object.defineProperty(Chain.prototype, name, {
    value(): never {
      throw new AquariumError({ code: "ACTION_NOT_SUPPORTED", message, suggestion }, callersFrames());
    },
  });
}
