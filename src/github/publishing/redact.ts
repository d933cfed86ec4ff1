import { UserError } from "../../core/errors.ts";
import { maskAccounts } from "../../report/accounts.ts";
import { accountsOf } from "../binding.ts";
import { OverBudget } from "../planning/thread.ts";
import type { RepositoryContext } from "../repository.ts";

/** The operator's config is no manifest, so a public repository is not told which accounts it is bound to. */
export function conceal({ redact, binding }: Pick<RepositoryContext, "redact" | "binding">, text: string): string {
  return redact ? maskAccounts(text, accountsOf(binding)) : text;
}

/** What may be said of an error. A cloud's own words can name anything, and an unexpected error can hold anything. */
export function publishableReason({ redact, job }: RepositoryContext, error: unknown): string {
  const sayable = error instanceof OverBudget || (error instanceof UserError && !redact);
  return sayable ? error.message : `The server's log has the cause, under job ${job.id}.`;
}
