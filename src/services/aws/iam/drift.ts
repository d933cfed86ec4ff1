import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import { commandOptions, type LiveGrant, ONE_GRANT_PER_ENTRY, type ServiceDrift } from "../../drift.ts";
import { bulkReader, withoutPolicyTags } from "./bulk-reader.ts";
import { arnOfObject } from "./model.ts";

const POLICIES: readonly Kind[] = ["attachment", "inline-policy"];

/** By the kind that is declared. Declaring one member of a group does not make the other members unmanaged. */
const WATCHED: Partial<Record<Kind, readonly Kind[]>> = {
  role: POLICIES,
  user: POLICIES,
  group: [...POLICIES, "membership"],
  attachment: POLICIES,
  "inline-policy": POLICIES,
};

/** The list arguments of a role, and the kind that each holds. */
const ROLE_LISTS: Readonly<Record<string, Kind>> = {
  managed_policy_arns: "attachment",
  inline_policy: "inline-policy",
};

function watch({ kind, place, on }: Entry): Scope[] {
  const groups: Scope[] = kind === "user" ? [{ kind: "membership", place, item: [splitObject(on)[1]] }] : [];
  return [...(WATCHED[kind] ?? []).map((kind) => ({ kind, place, on, item: [] })), ...groups];
}

/** There is none for a permissions boundary, since removing one grants access. */
function removalCommand({ entries: [{ kind, place, on, item }], partition }: LiveGrant): string[] | undefined {
  const [[type, name], [value = ""]] = [splitObject(on), item];
  const command = (action: string, options: Record<string, string>) => [
    "aws",
    "iam",
    action,
    ...commandOptions(options),
  ];
  const holder = { [`${type}-name`]: name };
  switch (kind) {
    case "attachment":
      return command(`detach-${type}-policy`, { ...holder, "policy-arn": value });
    case "inline-policy":
      return command(`delete-${type}-policy`, { ...holder, "policy-name": value });
    case "membership":
      return command("remove-user-from-group", { ...holder, "user-name": value });
    case "audience":
      return command("remove-client-id-from-open-id-connect-provider", {
        "open-id-connect-provider-arn": arnOfObject(partition, place, on),
        "client-id": value,
      });
    default:
      return undefined;
  }
}

export const iamDrift: ServiceDrift = {
  ...ONE_GRANT_PER_ENTRY,
  watch,
  isAutomatic: () => false,
  // Billing and inventory tools tag everything, and a provider's `ignore_tags` hides that from its own plan.
  isUnmanaged: ({ kind }) => kind !== "tag",
  removalCommand,
  ignoredScopes: (object, isIgnored) =>
    Object.entries(ROLE_LISTS)
      .filter(([field]) => object.kind === "role" && isIgnored(field))
      .map(([, kind]) => ({ ...object, kind })),
  bulk: { comparedPart: withoutPolicyTags, reader: bulkReader },
};
