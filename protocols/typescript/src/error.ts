import type { Code, Delivery } from "./generated.js";

/** An error as the program sends it. */
export interface Fault {
  code: Code;
  message: string;
  suggestion: string;
  details?: Record<string, unknown>;
  disposition?: { delivery: Delivery };
}

/** A call failed. `code` says how. */
export class AquariumError extends Error {
  override readonly name = "AquariumError";
  readonly code: Code;
  readonly suggestion: string;
  readonly details: Record<string, unknown>;
  readonly delivery: Delivery;

  /** `frames` are those of the caller, so that the stack starts in the test. */
  constructor(fault: Fault, frames: readonly string[]) {
    const delivery = fault.disposition?.delivery ?? "not_delivered";
    super(`${fault.message}${delivery === "not_delivered" ? "" : `\n(${delivery})`}\n${fault.suggestion}`);
    this.code = fault.code;
    this.suggestion = fault.suggestion;
    this.details = fault.details ?? {};
    this.delivery = delivery;
    this.stack = [`${this.name}: ${this.message}`, ...frames].join("\n");
  }
}
