import { UserError } from "../../core/errors.ts";
import { maskAccounts } from "../../core/mask-accounts.ts";
import { accountsOf } from "../binding.ts";
import { OverBudget } from "../planning/thread.ts";
import type { RepositoryContext } from "../repository.ts";

/**
 * A public repository is not told which accounts the operator has bound it to. Whatever comes from a plan, an apply or
 * the cloud goes through here before it is rendered for GitHub.
 */
export function publishable<T>({ redact, binding }: Pick<RepositoryContext, "redact" | "binding">, data: T): T {
  return redact ? maskAccounts(data, accountsOf(binding)) : data;
}

/** An error's message, if that is safe to publish. A cloud's message can name live resources, and a crash can hold anything. */
export function publishableReason({ redact, job }: RepositoryContext, error: unknown): string {
  const sayable = error instanceof OverBudget || (error instanceof UserError && !redact);
  return sayable ? error.message : `The server's log has the cause, under job ${job.id}.`;
}
