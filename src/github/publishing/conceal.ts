import { UserError } from "../../access/errors.ts";
import { maskAccounts } from "../../report/accounts.ts";
import { accountsOf } from "../binding.ts";
import { OverBudget } from "../planning/thread.ts";
import type { Repository } from "../repository.ts";

/** The operator's config is no manifest, so a public repository is not told which accounts it is bound to. */
export function conceal({ discreet, binding }: Pick<Repository, "discreet" | "binding">, text: string): string {
  return discreet ? maskAccounts(text, accountsOf(binding)) : text;
}

/** What may be said of an error. A cloud's own words can name anything, and an unexpected error can hold anything. */
export function explain({ discreet, job }: Repository, error: unknown): string {
  const sayable = error instanceof OverBudget || (error instanceof UserError && !discreet);
  return sayable ? error.message : `The server's log has the cause, under job ${job.id}.`;
}
