// What every object is: a chain of calls that says where, and a connection to the program that knows what they mean.

import { readFileSync } from "node:fs";

import type { Connection } from "./program.js";

export type Text = string | RegExp;
export type Link = Readonly<Record<string, unknown>>;
export type Class<T = Chain> = new (connection: Connection, links: readonly Link[]) => T;

/** Those whose objects the program answers with. */
export const CLASSES = new Map<string, Class>();

function encode(_: string, value: unknown): unknown {
  if (value instanceof RegExp) return { pattern: value.source, flags: value.flags };
  return value instanceof Chain ? value._links : value;
}

export class Chain {
  /** For an assertion: whether it is negated, and its timeout unless it is given one. */
  _expecting: { isNot?: boolean; timeout?: number } = {};

  constructor(
    readonly _connection: Connection,
    readonly _links: readonly Link[],
  ) {}

  protected _with(call: string, args?: object): Link[] {
    return [...this._links, { call, ...args }];
  }

  #decode(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#decode(item));
    const { $class, $file, chain } = (value ?? {}) as { $class?: string; $file?: string; chain?: Link[] };
    const Named = CLASSES.get($class ?? "");
    if (Named && chain) return new Named(this._connection, chain);
    return $file ? readFileSync($file) : value;
  }

  async _call<T>(call: string, args?: object): Promise<T> {
    return this.#decode(await this._connection.call(this._links, { call, ...args }, encode)) as T;
  }

  protected async _assert(call: string, args: { timeout?: number; [name: string]: unknown }): Promise<void> {
    const { isNot, timeout } = this._expecting;
    await this._call(isNot ? `not_${call}` : call, { ...args, timeout: args.timeout ?? timeout });
  }
}
