import { maskAccounts } from "../report/accounts.ts";
import type { Identity } from "../services/connection/connect.ts";
import { readNamedText } from "./files.ts";
import type { Shell } from "./shell.ts";

/** Who wrote the change, and who can read what is printed about it. */
export interface Audience {
  /** The output goes to GitHub, and the change is somebody's proposal. */
  readonly published: boolean;
  readonly redact: boolean;
  /** The change may come from outside the repository, so it gets no credentials. */
  readonly fork: boolean;
  readonly defaultBranch?: string;
}

interface Origin {
  readonly full_name?: string;
}

interface WorkflowEvent {
  readonly repository?: { readonly default_branch?: string };
  readonly pull_request?: { readonly head?: { readonly repo?: Origin | null } };
  readonly workflow_run?: { readonly head_repository?: Origin | null };
  readonly issue?: { readonly pull_request?: unknown };
}

export async function audienceOf({ cwd, env }: Shell, comment = false): Promise<Audience> {
  if (!env.GITHUB_ACTIONS && !comment) return { published: false, redact: false, fork: false };
  const { isKnownPrivate } = await import("../github/actions.ts");
  const event: WorkflowEvent = env.GITHUB_EVENT_PATH ? JSON.parse(await readNamedText(cwd, env.GITHUB_EVENT_PATH)) : {};
  return {
    published: true,
    redact: !(await isKnownPrivate(env)),
    fork: mayBeFork(event, env.GITHUB_REPOSITORY),
    defaultBranch: event.repository?.default_branch,
  };
}

/** The credentials are no manifest, so a public repository is not told which accounts they reach. */
export function accountsToMask({ redact }: Audience, identities: readonly Identity[] = []): string[] {
  return redact ? identities.map(({ account }) => account) : [];
}

export function printer({ print }: Shell, unnamed: readonly string[]): Shell["print"] {
  return (text) => print(maskAccounts(text, unnamed));
}

function mayBeFork(event: WorkflowEvent, repository: string | undefined): boolean {
  if (event.pull_request) return event.pull_request.head?.repo?.full_name !== repository;
  if (event.workflow_run) return event.workflow_run.head_repository?.full_name !== repository;
  // The event of a comment does not say where its pull request comes from.
  return event.issue?.pull_request !== undefined;
}
