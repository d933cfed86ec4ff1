import type { SandboxSettings } from "../config/operator.ts";
import { bindingsOf } from "../config/projects.ts";
import type { RepositoryConfig } from "../config/repository.ts";
import { UserError } from "../core/errors.ts";
import { code } from "../core/text.ts";

/** Where examples run: an AWS account, a Google project, or one of each. Plain data. */
export interface Sandbox {
  readonly aws?: { readonly account: string; readonly region: string; readonly sandbox: SandboxSettings };
  readonly google?: { readonly project: string; readonly sandbox: SandboxSettings };
}

/** On everything that a run creates and that takes tags. The expiry is in seconds since 1970, which fits a label. */
export const RUN_TAG = "latchkey-run";
export const EXPIRY_TAG = "latchkey-expires";
export const RUN_ID = /^lk[a-z0-9]{8}$/;

/** The name, before its suffix, of the boundary that a run makes for itself when the operator gives none. */
export const DENY_ALL = "latchkey-deny-all";

export function idsOf({ aws, google }: Sandbox): string[] {
  return [aws?.account, google?.project].filter((id) => id !== undefined);
}

/** With two targets, the stricter limit counts and the values are pooled. */
export function limitsOf({ aws, google }: Sandbox) {
  const all = [aws?.sandbox, google?.sandbox].filter((settings) => settings !== undefined);
  return {
    maxTimeoutSeconds: Math.min(...all.map((settings) => settings.maxTimeoutSeconds)),
    maxConcurrentRuns: Math.min(...all.map((settings) => settings.maxConcurrentRuns)),
    values: new Map(all.flatMap(({ values }) => Object.entries(values))),
  };
}

/** Examples are unreviewed, so they never run beside the access that a project is responsible for. */
export function requireUnmanaged(sandbox: Sandbox, config: RepositoryConfig): void {
  const bindings = bindingsOf(config);
  const bound = [
    ...bindings.flatMap(({ account, googleProject }) => [account, googleProject]),
    ...Object.values(config.providerConfigs),
  ];
  const shared = idsOf(sandbox).find((id) => bound.includes(id));
  if (shared === undefined) return;
  throw new UserError(`The repository's config binds a project to ${code(shared)}, so that is no sandbox.`);
}
