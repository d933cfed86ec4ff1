/** The `aws` or `gcloud` command that removes a grant. Latchkey prints it and never runs it. */
import { type Entry, splitObject } from "../core/entry.ts";
import type { Kind } from "../core/kind.ts";
import { splitPlace } from "../core/places.ts";
import type { State } from "../core/state.ts";
import { oneLine } from "../core/text.ts";
import { isGivenUnasked } from "../export/implicit.ts";
import { firstItem } from "../export/inventory.ts";
import { lakeGrantOf } from "../export/lake-grants.ts";
import { arnOfObject } from "../services/aws/iam/model.ts";
import { resourceOf } from "../services/aws/lakeformation/resource.ts";
import { type BucketSetting, bindingParts, bucketSetting } from "../services/google/model.ts";
import { entityOfMember } from "../services/google/storage/acl.ts";

interface Context {
  readonly entries: readonly [Entry, ...Entry[]];
  readonly partition: string;
  readonly cloud: State;
}

type Command = (entry: Entry, context: Context) => string[] | undefined;

/** Joined by an equals sign, a value that starts with a dash cannot be taken for an option. */
const options = (values: Record<string, string>) =>
  Object.entries(values).flatMap(([name, value]) =>
    value.startsWith("-") ? [`--${name}=${value}`] : [`--${name}`, value],
  );

function onHolder(entry: Entry, action: (type: string) => string, values: Record<string, string> = {}): string[] {
  const [type, name] = splitObject(entry.on);
  return ["aws", "iam", action(type), ...options({ [`${type}-name`]: name, ...values })];
}

const revokeLakeGrant: Command = (entry, { entries }) => {
  const { account, region = "" } = splitPlace(entry);
  const { target, principal, permissions, grantable } = lakeGrantOf(entries);
  const resource = JSON.stringify(resourceOf(target, account));
  return [
    ...["aws", "lakeformation", "revoke-permissions"],
    ...options({ region, principal: JSON.stringify({ DataLakePrincipalIdentifier: principal }), resource }),
    ...["--permissions", ...(permissions.length > 0 ? permissions : ["[]"])],
    ...(grantable.length > 0 ? ["--permissions-with-grant-option", ...grantable] : []),
  ];
};

const settingOf = (cloud: State, on: string, name: BucketSetting) =>
  String(cloud.get(bucketSetting(on, name))?.value ?? "");

const removeBinding: Command = (entry, { cloud }) => {
  const [[type, name], { role, condition, member }] = [splitObject(entry.on), bindingParts(entry)];
  const project = member.endsWith(":") ? settingOf(cloud, entry.on, "projectId") : "";
  const words = unbindingWords(type, name);
  const which = conditionOption(condition);
  return words && which
    ? ["gcloud", ...words, ...options({ member: member + project, role, condition: which })]
    : undefined;
};

function unbindingWords(type: string, name: string): string[] | undefined {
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

const COMMANDS: Partial<Record<Kind, Command>> = {
  attachment: (entry) => onHolder(entry, (type) => `detach-${type}-policy`, { "policy-arn": firstItem(entry) }),
  "inline-policy": (entry) => onHolder(entry, (type) => `delete-${type}-policy`, { "policy-name": firstItem(entry) }),
  membership: (entry) => onHolder(entry, () => "remove-user-from-group", { "user-name": firstItem(entry) }),
  audience: (entry, { partition }) => [
    ...["aws", "iam", "remove-client-id-from-open-id-connect-provider"],
    ...options({
      "open-id-connect-provider-arn": arnOfObject(partition, entry.place, entry.on),
      "client-id": firstItem(entry),
    }),
  ],
  "lake-grant": revokeLakeGrant,
  "lake-grant-option": revokeLakeGrant,
  "bucket-binding": removeBinding,
  "google-binding": removeBinding,
  "default-object-acl": (entry, { cloud }) => {
    const entity = entityOfMember(firstItem(entry), settingOf(cloud, entry.on, "projectNumber"));
    const start = ["gcloud", "storage", "buckets", "update", `gs://${splitObject(entry.on)[1]}`];
    return entity ? [...start, ...options({ "remove-default-object-acl-grant": entity })] : undefined;
  },
};

function shellQuoted(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * Undefined where no one command removes it. There is none for a permissions boundary, whose removal grants access,
 * for a bucket's defaults, whose removal can lock its project out, nor for a name that cannot be shown as it is or
 * that the AWS CLI would take for a file to load.
 */
export function removalCommand(context: Context): string | undefined {
  const [entry] = context.entries;
  if (isGivenUnasked(entry)) return undefined;
  const words = COMMANDS[entry.kind]?.(entry, context);
  const isPlain = (word: string) => oneLine(word) === word && !/^fileb?:\/\//.test(word);
  return words?.every(isPlain) ? words.map(shellQuoted).join(" ") : undefined;
}
