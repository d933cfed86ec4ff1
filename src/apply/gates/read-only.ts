import { unique } from "../../core/collections.ts";
import type { Operation } from "../../core/operation.ts";
import { GOOGLE, isAwsAccount, splitPlace } from "../../core/places.ts";
import { code, listOf } from "../../core/text.ts";
import type { Plan } from "../../plan/index.ts";
import { type Refusal, refuseIf } from "./refusal.ts";

interface Subject {
  readonly plan: Plan;
  readonly operations: readonly Operation[];
  readonly readOnlyAccounts?: readonly string[];
}

/** Refuses the whole plan, so that none is half applied. The message names no account, as it may be public. */
export function readOnlyGate({ plan, operations, readOnlyAccounts = [] }: Subject): Refusal[] {
  const isGoogleProject = (id: string) => !isAwsAccount(id);
  const isReadOnly = ({ entry, project }: Operation) => {
    if (entry.place !== GOOGLE) return readOnlyAccounts.includes(splitPlace(entry).account);
    // A bucket's name does not tell its Google project. Where the manifests name none, it may be in any.
    const named = plan.projects.find(({ id }) => id === project)?.accounts.filter(isGoogleProject) ?? [];
    return readOnlyAccounts.filter(isGoogleProject).some((id) => named.length === 0 || named.includes(id));
  };
  const refused = operations.filter(isReadOnly);
  const projects = listOf(unique(refused.map(({ project }) => code(project))));
  const keys = unique(refused.map(({ entry }) => code(entry.place === GOOGLE ? "applyServiceAccount" : "applyRole")));
  return refuseIf(
    refused.length > 0,
    "read-only-target",
    `The operator has not allowed writes where ${projects} is applied. ` +
      `Once the server's config has ${listOf(keys)} or \`allowWrites: true\` for that target, comment \`/plan\`.`,
  );
}
