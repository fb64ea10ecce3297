// The `aquarium` program, and a process of it that answers calls.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { join, relative, sep } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";

import { AquariumError, type Fault } from "./error.js";

type Envelope = { id?: number } & ({ ok: true; data: unknown } | { ok: false; error: Fault });

const BUNDLED = join(__dirname, "..", "program", "bin", "aquarium");
const CLOSED: Fault = {
  code: "SESSION_NOT_FOUND",
  message: "this desktop has been closed",
  suggestion: "Start another. The fixture's ends with its test or its hook, or when that times out.",
};

export function program(): string {
  return process.env["AQUARIUM_PROGRAM"] || (existsSync(BUNDLED) ? BUNDLED : "aquarium");
}

/** The stack from the first frame that is not this package's, or a test runner's. */
export function callersFrames(): string[] {
  const frames = (new Error().stack ?? "").split("\n").slice(1);
  const isCallers = (frame: string): boolean => frame.includes(sep) && !frame.includes(__dirname) && !frame.includes("node_modules");
  return frames.slice(Math.max(frames.findIndex(isCallers), 0));
}

export interface Place {
  file: string;
  line: number;
  column: number;
}

function placeOf(frame = ""): Place | undefined {
  const [, file, line, column] = /((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/.exec(frame) ?? [];
  if (!file) return undefined;
  return { file: file.startsWith("file:") ? fileURLToPath(file) : file, line: Number(line), column: Number(column) };
}

/** What a test runner adds to each call. */
export interface Runner {
  defaultTimeout(): number;
  step<T>(call: string, place: Place | undefined, run: () => Promise<T>): Promise<T>;
}

/** Its session ends when its standard input does, and so with this process, however that ends. */
export class Connection {
  readonly #process: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting = new Map<number, (envelope: Envelope) => void>();
  readonly #ended: Promise<void>;
  #fault: Fault | undefined;
  #lastId = 0;
  runner: Runner | undefined;

  constructor(flags: readonly string[]) {
    // A terminal's Ctrl+C is for the test runner, which then closes this in order.
    const command = ["--output", "json", "client", ...flags];
    this.#process = spawn(program(), command, { stdio: ["pipe", "pipe", "inherit"], detached: true });
    // A program that has ended says why by itself.
    this.#process.stdin.on("error", () => undefined);
    this.#process.on("error", ({ message }) => {
      const suggestion = "Install the package that holds it, put it on PATH, or name it in AQUARIUM_PROGRAM.";
      this.#fault = { code: "MISSING_DEPENDENCY", message: `the program could not be run: ${message}`, suggestion };
    });
    createInterface(this.#process.stdout).on("line", (line) => this.#receive(JSON.parse(line) as Envelope));
    this.#ended = new Promise<void>((resolve) => this.#process.on("close", () => resolve())).then(() => {
      const error = (this.#fault ??= CLOSED);
      this.#waiting.forEach((answer) => answer({ ok: false, error }));
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** A desktop that nobody waits for does not keep Node.js running. */
  #holdProcess(): void {
    const isAwaited = this.#waiting.size > 0 || this.#process.stdin.writableEnded;
    for (const handle of [this.#process, this.#process.stdout as Socket]) handle[isAwaited ? "ref" : "unref"]();
  }

  #receive(envelope: Envelope): void {
    if (envelope.id !== undefined) {
      this.#waiting.get(envelope.id)?.(envelope);
      this.#waiting.delete(envelope.id);
      this.#holdProcess();
    } else if (!envelope.ok) {
      this.#fault = envelope.error;
    }
  }

  async call(on: unknown, method: { call: string }, encode: (key: string, value: unknown) => unknown): Promise<unknown> {
    const frames = callersFrames();
    const [id, at, directory] = [++this.#lastId, placeOf(frames[0]), process.cwd()];
    const place = at ? `${relative(".", at.file)}:${at.line}` : "";
    const line = JSON.stringify({ id, on, method, place, directory, runners_timeout: this.runner?.defaultTimeout() }, encode);
    const answered = new Promise<Envelope>((answer) => {
      if (this.#fault) return answer({ ok: false, error: this.#fault });
      this.#waiting.set(id, answer);
      this.#holdProcess();
      this.#process.stdin.write(`${line}\n`);
    });
    const outcome = async (): Promise<unknown> => {
      const envelope = await answered;
      if (envelope.ok) return envelope.data;
      throw new AquariumError(envelope.error, frames);
    };
    return this.runner ? this.runner.step(method.call, at, outcome) : outcome();
  }

  close(): Promise<void> {
    this.#process.stdin.end();
    this.#holdProcess();
    return this.#ended;
  }
}
