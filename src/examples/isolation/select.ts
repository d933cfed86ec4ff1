import type { Scope } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import type { Resource } from "../../core/resource.ts";
import { code } from "../../core/text.ts";
import { SETTINGS, targetOf } from "../../services/aws/lakeformation/model.ts";
import { claimsOf } from "../../tools/claims.ts";
import { lastName } from "../../tools/kubernetes/objects.ts";
import { OTHER_KIND, type Source } from "../reading/source.ts";
import type { Skip } from "../result.ts";

export function nameOf({ dialect, type, address }: Resource): string {
  return code(dialect === "terraform" ? address : `${type.slice(type.indexOf("/") + 1)}/${lastName(address)}`);
}

/** Everything that the resource writes to, or clears. */
export function scopesOf(resource: Resource): Scope[] {
  return claimsOf(resource).claims.flatMap(({ wants, owns = [] }) => [...wants, ...owns]);
}

function whyNotWritten({ kind, on }: Scope): string | undefined {
  if (on === SETTINGS) return "The data lake settings are account-wide.";
  if (on?.startsWith("project/")) return "A project's policy is account-wide.";
  if (entryKind(kind).service === "lakeformation" && on !== undefined) {
    const { type } = targetOf({ on });
    if (type === "catalog" || type === "tag-policy") return "A grant on the catalog or by LF-tag is account-wide.";
    return ["database", "table", "columns"].includes(type) ? undefined : "Latchkey does not create what it grants on.";
  }
  return entryKind(kind).readOnly && !on?.startsWith("bucket/") ? OTHER_KIND : undefined;
}

function whySkipped(resource: Resource): string | undefined {
  const { inertBy } = resource.lifecycle;
  if (inertBy) return `${code(inertBy)} says that it creates nothing.`;
  if (resource.type.startsWith("s3.")) return OTHER_KIND;
  return scopesOf(resource).map(whyNotWritten).find(Boolean);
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
  const judged = parsed.resources.map((resource) => ({
    resource,
    reason: reasons.get(resource.address) ?? whySkipped(resource),
  }));
  return {
    resources: judged.flatMap(({ resource, reason }) => (reason ? [] : [resource])),
    skipped: [
      ...judged.flatMap(({ resource, reason }) => (reason ? [{ what: nameOf(resource), reason }] : [])),
      ...skipped,
    ],
  };
}
