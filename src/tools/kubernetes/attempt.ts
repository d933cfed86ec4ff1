import { UserError } from "../../core/errors.ts";

/** Hands back a fault in the user's input as a value. Any other error, such as a lost connection, is thrown on. */
export function fault(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

export function attempt<T>(work: () => T): T | UserError {
  try {
    return work();
  } catch (error) {
    return fault(error);
  }
}
