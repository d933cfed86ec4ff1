import type { Scope } from "../../core/entry.ts";
import type { Resource } from "../../core/resource.ts";
import { code } from "../../core/text.ts";
import { SERVICES } from "../../services/index.ts";
import { KIND_NOT_CREATED } from "../../services/sandbox.ts";
import { claimsOf } from "../../tools/claims.ts";
import { lastName } from "../../tools/kubernetes/objects.ts";
import type { Source } from "../read/source.ts";
import type { Skip } from "../result.ts";
import { sandboxRulesOf } from "./rules.ts";

export function nameOf({ dialect, type, address }: Resource): string {
  return code(dialect === "terraform" ? address : `${type.slice(type.indexOf("/") + 1)}/${lastName(address)}`);
}

/** Everything that the resource writes to, or clears. */
export function scopesOf(resource: Resource): Scope[] {
  return claimsOf(resource).claims.flatMap(({ wants, owns = [] }) => [...wants, ...owns]);
}

/** A resource of such a service is skipped even if it declares no access, as a bucket without a policy does. */
function isOfServiceNotRun({ dialect, type }: Resource): boolean {
  return SERVICES.some(({ sandbox, types }) => sandbox === "not run" && Object.hasOwn(types[dialect] ?? {}, type));
}

function whySkipped(resource: Resource): string | undefined {
  const { inertBy } = resource.lifecycle;
  if (inertBy) return `${code(inertBy)} says that it creates nothing.`;
  if (isOfServiceNotRun(resource)) return KIND_NOT_CREATED;
  return scopesOf(resource)
    .map((scope) => sandboxRulesOf(scope).whySkipped(scope))
    .find(Boolean);
}

/** Splits an example into the resources that are run and those that are not. */
export function select({ parsed, manual, skipped }: Source): { resources: Resource[]; skipped: Skip[] } {
  const reasons = new Map(manual);
  // A Map's iterator also visits what is added on the way, so this follows chains of references.
  for (const [address] of reasons) {
    for (const user of parsed.resources.filter(({ uses }) => uses.some((use) => use.address === address))) {
      if (!reasons.has(user.address))
        reasons.set(user.address, `It needs ${code(lastName(address))}, which is skipped.`);
    }
  }
  const decided = parsed.resources.map((resource) => ({
    resource,
    reason: reasons.get(resource.address) ?? whySkipped(resource),
  }));
  return {
    resources: decided.flatMap(({ resource, reason }) => (reason ? [] : [resource])),
    skipped: [
      ...decided.flatMap(({ resource, reason }) => (reason ? [{ what: nameOf(resource), reason }] : [])),
      ...skipped,
    ],
  };
}
