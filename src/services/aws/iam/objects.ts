import { canonicalValue, type Entry, keyOf, splitObject } from "../../../core/entry.ts";
import { UserError } from "../../../core/errors.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { capitalise } from "../../../core/text.ts";
import { phrase } from "../../entries.ts";
import { hasCode, unless } from "../../failure.ts";
import type { IamWrites } from "./client.ts";
import { type IamAccount, lookups } from "./lookups.ts";
import { arnOfObject, DEFAULT_SESSION_SECONDS, pathOf } from "./model.ts";

export function documentText(document: Json): string {
  return typeof document === "string" ? document : JSON.stringify(document);
}

function createCall(iam: IamWrites, object: Entry, parts: readonly Entry[]): Promise<unknown> {
  const all = (kind: Kind) => parts.filter((part) => part.kind === kind);
  const items = (kind: Kind) => all(kind).map(({ item: [first = ""] }) => first);
  const text = (kind: Kind, item?: string) => {
    const part = all(kind).find((each) => each.item[0] === item);
    return part && documentText(part.value);
  };
  const orNone = <T>(list: T[]) => (list.length > 0 ? list : undefined);
  const required = (kind: Kind, what: string) => {
    const found = text(kind);
    if (found === undefined) throw new UserError(`IAM cannot create ${phrase(object)} without ${what}.`);
    return found;
  };
  const name = splitObject(object.on)[1];
  const Tags = orNone(all("tag").map(({ item: [Key], value }) => ({ Key, Value: String(value) })));
  const principal = { Path: pathOf(object), PermissionsBoundary: text("boundary"), Tags };

  switch (object.kind) {
    case "role":
      return iam.createRole({
        ...principal,
        RoleName: name,
        AssumeRolePolicyDocument: required("trust", "a trust policy"),
        Description: text("role-setting", "description"),
        MaxSessionDuration: Number(text("role-setting", "maxSessionDuration") ?? DEFAULT_SESSION_SECONDS),
      });
    case "user":
      return iam.createUser({ ...principal, UserName: name });
    case "group":
      return iam.createGroup({ Path: principal.Path, GroupName: name });
    case "profile":
      return iam.createInstanceProfile({ Path: principal.Path, InstanceProfileName: name });
    case "policy": {
      const nameStart = name.lastIndexOf("/") + 1;
      const description = isObject(object.value) ? object.value.description : undefined;
      return iam.createPolicy({
        Path: `/${name.slice(0, nameStart)}`,
        PolicyName: name.slice(nameStart),
        Description: description ? String(description) : undefined,
        PolicyDocument: required("policy-document", "a document"),
        Tags,
      });
    }
    default:
      return iam.createOpenIDConnectProvider({
        Url: `https://${name}`,
        ClientIDList: orNone(items("audience")),
        ThumbprintList: orNone(items("thumbprint")),
        Tags,
      });
  }
}

/** These are read with an object, and written apart from it. */
const HELD = ["membership", "instance-profile"];

async function existsAsWanted(iam: IamWrites, where: IamAccount, object: Entry, parts: readonly Entry[]) {
  const single = lookups(iam, where);
  const found = [
    ...(await single.object(object.on)),
    ...(object.kind === "policy" ? await single.document(object.on) : []),
  ];
  // Given no thumbprint, IAM fetches one.
  const ignored = parts.some(({ kind }) => kind === "thumbprint") ? HELD : [...HELD, "thumbprint"];
  const fingerprint = (entries: readonly Entry[]) =>
    entries
      .filter(({ kind }) => !ignored.includes(kind))
      .map((entry) => `${keyOf(entry)} ${canonicalValue(entry)}`)
      .sort()
      .join("\n");
  return fingerprint(found) === fingerprint([object, ...parts]);
}

/** Finding exactly this object there already means that an earlier attempt got through. Anything else is not ours. */
export async function createObject(iam: IamWrites, where: IamAccount, object: Entry, parts: readonly Entry[]) {
  try {
    await createCall(iam, object, parts);
  } catch (error) {
    if (!hasCode(error, "EntityAlreadyExists")) throw error;
    if (await existsAsWanted(iam, where, object, parts)) return;
    throw new UserError(
      `${capitalise(phrase(object))} already exists and is not what the plan would create, so it was left alone. Plan again to adopt it, or choose another name.`,
    );
  }
}

export async function oldVersions(iam: IamWrites, PolicyArn: string): Promise<string[]> {
  const { Versions = [] } = await iam.listPolicyVersions({ PolicyArn });
  const number = (id: string) => Number(id.slice(1));
  return Versions.flatMap(({ VersionId = "", IsDefaultVersion }) => (IsDefaultVersion ? [] : [VersionId])).sort(
    (a, b) => number(a) - number(b),
  );
}

export async function deleteVersions(iam: IamWrites, PolicyArn: string, versions: readonly string[]): Promise<void> {
  for (const VersionId of versions) await unless(["NoSuchEntity"], iam.deletePolicyVersion({ PolicyArn, VersionId }));
}

async function deletePolicy(iam: IamWrites, PolicyArn: string): Promise<void> {
  const { AttachmentCount, PermissionsBoundaryUsageCount } = (await iam.getPolicy({ PolicyArn })).Policy ?? {};
  // A policy that is still in use will stay, so it keeps its history.
  if (!AttachmentCount && !PermissionsBoundaryUsageCount)
    await deleteVersions(iam, PolicyArn, await oldVersions(iam, PolicyArn));
  await iam.deletePolicy({ PolicyArn });
}

/** Strips nothing first: whatever still hangs on the object makes IAM refuse, and its refusal says what. */
export function deleteObject(
  iam: IamWrites,
  { partition, account }: IamAccount,
  { kind, on }: Entry,
): Promise<unknown> {
  const name = splitObject(on)[1];
  if (kind === "role") return iam.deleteRole({ RoleName: name });
  if (kind === "user") return iam.deleteUser({ UserName: name });
  if (kind === "group") return iam.deleteGroup({ GroupName: name });
  if (kind === "profile") return iam.deleteInstanceProfile({ InstanceProfileName: name });
  const arn = arnOfObject(partition, account, on);
  return kind === "policy"
    ? deletePolicy(iam, arn)
    : iam.deleteOpenIDConnectProvider({ OpenIDConnectProviderArn: arn });
}
