import { type Entry, splitObject } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import type { State } from "../../core/state.ts";
import { commandOptions, type LiveGrant, ONE_GRANT_PER_ENTRY, type ServiceDrift } from "../drift.ts";
import { type BucketSetting, bindingParts, bucketSetting } from "./model.ts";
import { entityOfMember } from "./storage/acl.ts";

const BUCKET_GRANTS: readonly Kind[] = ["bucket-binding", "default-object-acl"];

const settingOf = (cloud: State, on: string, name: BucketSetting) =>
  String(cloud.get(bucketSetting(on, name))?.value ?? "");

function removeBinding(entry: Entry, cloud: State): string[] | undefined {
  const [[type, name], { role, condition, member }] = [splitObject(entry.on), bindingParts(entry)];
  const project = member.endsWith(":") ? settingOf(cloud, entry.on, "projectId") : "";
  const [words, option] = [removeBindingWords(type, name), conditionOption(condition)];
  return words && option
    ? ["gcloud", ...words, ...commandOptions({ member: member + project, role, condition: option })]
    : undefined;
}

function removeBindingWords(type: string, name: string): string[] | undefined {
  if (type === "project") return ["projects", "remove-iam-policy-binding", name];
  return type === "bucket" ? ["storage", "buckets", "remove-iam-policy-binding", `gs://${name}`] : undefined;
}

/** gcloud splits the option at commas, unless it starts by naming another delimiter between carets. */
function conditionOption(key: string): string | undefined {
  if (key === "") return "None";
  const parts = Object.entries<string>(JSON.parse(key)).flatMap(([name, text]) => (text ? [`${name}=${text}`] : []));
  const delimiter = [",", ";", "~"].find((candidate) => !parts.some((part) => part.includes(candidate)));
  return delimiter && (delimiter === "," ? "" : `^${delimiter}^`) + parts.join(delimiter);
}

function removalCommand({ entries: [entry], cloud }: LiveGrant): string[] | undefined {
  if (entry.kind === "bucket-binding" || entry.kind === "google-binding") return removeBinding(entry, cloud);
  if (entry.kind !== "default-object-acl") return undefined;
  const entity = entityOfMember(entry.item[0] ?? "", settingOf(cloud, entry.on, "projectNumber"));
  const start = ["gcloud", "storage", "buckets", "update", `gs://${splitObject(entry.on)[1]}`];
  return entity ? [...start, ...commandOptions({ "remove-default-object-acl-grant": entity })] : undefined;
}

export const googleDrift: ServiceDrift = {
  ...ONE_GRANT_PER_ENTRY,
  watch: ({ kind, place, on }) =>
    kind === "bucket" || BUCKET_GRANTS.includes(kind)
      ? BUCKET_GRANTS.map((kind) => ({ kind, place, on, item: [] }))
      : [],
  isAutomatic: () => false,
  isUnmanaged: () => true,
  removalCommand,
};
