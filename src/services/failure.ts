import { UserError } from "../core/errors.ts";
import { code, oneLine } from "../core/text.ts";

/**
 * - `throttled`, `transient`: the same call may work later.
 * - `denied`: the credentials may not make it.
 * - `refused`: the service understood, and said no.
 */
export type FailureKind = "throttled" | "transient" | "denied" | "refused";

/** A call that failed. Its message is the cloud's, so it can name things that a plan must not publish. */
export class CloudError extends Error {
  override readonly name = "CloudError";
  readonly call: string;
  readonly kind: FailureKind;
  /** AWS's error code without `Exception`, or Google's HTTP status. */
  readonly code: string;

  constructor(call: string, kind: FailureKind, errorCode: string, message: string) {
    super(message);
    this.call = call;
    this.kind = kind;
    this.code = errorCode;
  }
}

/** Latchkey itself will not go there. The message is safe to publish. */
export class OutOfReach extends Error {
  override readonly name = "OutOfReach";
  readonly why: "denied" | "unbound" | "offline-only";

  constructor(why: OutOfReach["why"], reason: string) {
    super(reason);
    this.why = why;
  }
}

export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return error instanceof CloudError && codes.includes(error.code);
}

/** The result, or undefined if the call failed with one of these codes. */
export async function unless<T>(codes: readonly string[], result: Promise<T>): Promise<T | undefined> {
  try {
    return await result;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** Turns a refusal into a `UserError` that starts with `attempt`. Any other error is a bug, and passes through. */
export async function explained<T>(attempt: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof OutOfReach) throw new UserError(`${attempt}: ${error.message}.`);
    if (!(error instanceof CloudError)) throw error;
    const said = `${code(error.call)} failed with ${oneLine(error.code)}: ${code(error.message)}`;
    throw new UserError(`${attempt}: ${said}`, { cause: error });
  }
}

export function outsidePatterns(): OutOfReach {
  return new OutOfReach("denied", "it is outside the names that the operator allows this repository");
}
