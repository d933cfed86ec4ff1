/** A fault that the user can mend. Its message is shown as it is, with no stack. */
export class UserError extends Error {
  override readonly name = "UserError";
}
