/**
 * IAM's entries. The place is the account. Objects are `role/NAME`, `user/NAME`, `group/NAME`, `policy/[PATH/]NAME`,
 * `oidc-provider/HOST[/PATH]`, `instance-profile/NAME`, and for AWS's own policies `aws-policy/[PATH/]NAME`.
 *
 * | kind                 | on                 | item                                | value            |
 * | -------------------- | ------------------ | ----------------------------------- | ---------------- |
 * | role, user, group    | itself             |                                     | `{ path }`       |
 * | policy               | itself             |                                     | `{ description }`|
 * | oidc-provider        | itself             |                                     | true             |
 * | trust                | role               |                                     | document         |
 * | policy-document      | policy             |                                     | document         |
 * | inline-policy        | role, user, group  | name                                | document         |
 * | attachment           | role, user, group  | policy ARN                          | true             |
 * | boundary             | role, user         |                                     | policy ARN       |
 * | membership           | group              | user name                           | true             |
 * | audience, thumbprint | oidc-provider      | client id; lower-case thumbprint    | true             |
 * | role-setting         | role               | `description`, `maxSessionDuration` | absent if default|
 * | tag                  | any but group      | key                                 | text             |
 * | profile              | instance-profile   |                                     | `{ path }`       |
 * | access-key           | user               | the end of its id                   | its status       |
 * | login-profile        | user               |                                     | true             |
 * | instance-profile     | role               | profile name                        | true             |
 * | policy-holder        | policy             | what it is attached to or bounds    | true             |
 * | credential           | user               | its type, such as `access key`      | true             |
 * | quota                | `account`          | a key of `GetAccountSummary`        | number           |
 */
import { type Entry, type Scope, type Slot, splitObject } from "../../../core/entry.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { hasSymbol, isSymbol } from "../../../core/symbol.ts";
import { formatArn, parseArn, principalOfArn } from "../../../policy/arn.ts";

export type PrincipalType = "role" | "user" | "group";

export const DEFAULT_SESSION_SECONDS = 3600;

const OBJECT_KINDS: Readonly<Record<string, Kind>> = {
  role: "role",
  user: "user",
  group: "group",
  policy: "policy",
  "aws-policy": "policy",
  "oidc-provider": "oidc-provider",
  "instance-profile": "profile",
};

export function iamEntry(kind: Kind, account: string, on: string, item: readonly string[], value: Json = true): Entry {
  return { kind, place: account, on, item, value };
}

/** The slot that says whether the object exists. */
export function objectSlot(account: string, on: string): Slot {
  return { kind: OBJECT_KINDS[splitObject(on)[0]] ?? "role", place: account, on, item: [] };
}

export function policyObject(path: string, name: string): string {
  return `policy${path}${name}`;
}

/** IAM drops the scheme. A trailing slash or another case makes another provider. */
export function providerObject(url: string): string {
  return `oidc-provider/${url.replace(/^https:\/\//, "")}`;
}

/** The IAM object that an ARN names, a session's role included. */
export function objectOfArn(text: string): { account: string; on: string } | undefined {
  const arn = parseArn(text);
  if (arn?.service !== "iam" && arn?.service !== "sts") return undefined;
  const [type] = splitObject(arn.resource);
  const { account } = arn;
  if (type === "policy") return { account, on: account === "aws" ? `aws-${arn.resource}` : arn.resource };
  if (type === "oidc-provider") return { account, on: arn.resource };
  return principalOfArn(text);
}

/** Whether two ARNs name one role or user, a session standing for its role. */
export function isSamePrincipal(a: string, b: string): boolean {
  const [one, other] = [objectOfArn(a), objectOfArn(b)];
  return one !== undefined && one.account === other?.account && one.on === other.on;
}

/** `path` matters for roles, users and groups; a policy's is part of its object. */
export function arnOfObject(partition: string, account: string, on: string, path = "/"): string {
  const [type, name] = splitObject(on);
  if (type === "aws-policy") return `arn:${partition}:iam::aws:policy/${name}`;
  const resource = type === "policy" || type === "oidc-provider" ? on : `${type}${path}${name}`;
  return `arn:${partition}:iam::${account}:${resource}`;
}

export function pathOf(object: Entry | undefined): string {
  return isObject(object?.value) && typeof object.value.path === "string" ? object.value.path : "/";
}

/** Only an account's own policies can be attached in it, so where the account is unknown any id means that one. */
export function localPolicyArn(account: string, policyArn: string): string {
  const arn = parseArn(policyArn);
  return arn && arn.account !== "aws" && isSymbol(account) ? formatArn({ ...arn, account }) : policyArn;
}

export function attachment(account: string, on: string, policyArn: string): Entry {
  return iamEntry("attachment", account, on, [localPolicyArn(account, policyArn)]);
}

/** Where the document of the policy with this ARN is kept, as seen from `account`. */
export function documentSlot(account: string, policyArn: string): Slot | undefined {
  const policy = objectOfArn(policyArn);
  return policy && { kind: "policy-document", place: account, on: policy.on, item: [] };
}

/** The roles, users and groups that use a policy in any way. */
export function holdersScope({ place, on }: Slot): Scope {
  return { kind: "policy-holder", place, on, item: [] };
}

/** The role that an instance profile holds, whichever that is. */
export function profileRoles({ place, on }: Slot): Scope {
  return { kind: "instance-profile", place, item: [splitObject(on)[1]] };
}

/** As much of an access key's id as tells it from the user's other key. The rest is kept out of plans. */
export function keySuffix(id: string): string {
  return hasSymbol(id) ? id : id.slice(-4);
}
