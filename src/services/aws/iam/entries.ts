import type { AttachedPolicy, InstanceProfile, PolicyDetail, Role, Tag, User } from "@aws-sdk/client-iam";
import type { Entry } from "../../../core/entry.ts";
import type { Json } from "../../../core/json.ts";
import { documentValue } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { DEFAULT_SESSION_SECONDS, iamEntry, objectSlot } from "./model.ts";

type Principal = Partial<Pick<User, "Path" | "PermissionsBoundary" | "Tags">>;

/** IAM percent-encodes documents and the SDK leaves them so. Some emulators send plain JSON. */
function decoded(text: string): Json {
  return documentValue(text.trimStart().startsWith("{") ? text : decodeURIComponent(text));
}

/** Turns the parts of IAM's answers, single or bulk, into entries on one object. */
export function entriesOn(account: string, on: string) {
  const one = (kind: Kind, value: Json, ...item: string[]) => iamEntry(kind, account, on, item, value);
  const each = (kind: Kind, items: readonly (string | undefined)[] = []) =>
    items.map((item = "") => one(kind, true, item));
  const tags = (list: readonly Tag[] = []) => list.map(({ Key = "", Value = "" }) => one("tag", Value, Key));
  const document = (kind: Kind, text: string | undefined, ...item: string[]) =>
    text === undefined ? [] : [one(kind, decoded(text), ...item)];

  function principal({ Path = "/", PermissionsBoundary, Tags }: Principal): Entry[] {
    const boundary = PermissionsBoundary?.PermissionsBoundaryArn;
    const itself = { ...objectSlot(account, on), value: { path: Path } };
    return [itself, ...(boundary ? [one("boundary", boundary)] : []), ...tags(Tags)];
  }

  function role(found: Partial<Role>): Entry[] {
    const { Description, MaxSessionDuration: seconds = DEFAULT_SESSION_SECONDS } = found;
    return [
      ...principal(found),
      ...document("trust", found.AssumeRolePolicyDocument),
      ...(Description ? [one("role-setting", Description, "description")] : []),
      ...(seconds === DEFAULT_SESSION_SECONDS ? [] : [one("role-setting", seconds, "maxSessionDuration")]),
    ];
  }

  return {
    one,
    each,
    tags,
    document,
    principal,
    role,
    attached: (list: readonly AttachedPolicy[] = []) =>
      each(
        "attachment",
        list.map(({ PolicyArn }) => PolicyArn),
      ),
    inline: (list: readonly PolicyDetail[] = []) =>
      list.flatMap(({ PolicyName = "", PolicyDocument }) => document("inline-policy", PolicyDocument, PolicyName)),
    profiles: (list: readonly InstanceProfile[] = []) =>
      each(
        "instance-profile",
        list.map(({ InstanceProfileName }) => InstanceProfileName),
      ),
  };
}
