/** A fault that the user can fix. Its message is shown as it is, with no stack. */
export class UserError extends Error {
  override readonly name = "UserError";
}

/** For a `catch` that can do without the result. A fault of Latchkey's own is thrown again. */
export function passOverUserError(error: unknown): undefined {
  if (!(error instanceof UserError)) throw error;
  return undefined;
}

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
