import { splitObject } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import { code } from "../../../core/text.ts";
import { shortName } from "../../../policy/arn.ts";
import type { ServiceModel } from "../../service.ts";
import { affectedInIam, withoutPath } from "./affected.ts";
import { arnOfObject, objectOfArn, objectSlot, profileRoles } from "./model.ts";

function describeObject(on: string): string {
  const [type, name] = splitObject(on);
  if (type === "oidc-provider") return `OIDC provider ${code(name)}`;
  if (type === "instance-profile") return `instance profile ${code(name)}`;
  return type.endsWith("policy") ? `policy ${code(name)}` : `${type} ${code(name)}`;
}

const WHAT: Partial<Record<Kind, (item: string) => string>> = {
  trust: () => "the trust policy",
  "policy-document": () => "the document",
  "inline-policy": (name) => `inline policy ${code(name)}`,
  attachment: (arn) => code(shortName(arn)),
  boundary: () => "the permissions boundary",
  membership: (user) => `member ${code(user)}`,
  audience: (id) => `audience ${code(id)}`,
  thumbprint: (hex) => `thumbprint ${code(hex)}`,
  "role-setting": code,
  tag: (key) => `tag ${code(key)}`,
  "instance-profile": (name) => `instance profile ${code(name)}`,
  "access-key": () => "an access key",
  "login-profile": () => "the console password",
  credential: (type) => `the ${type}`,
};

export const iamModel: ServiceModel = {
  describe: ({ kind, on, item }) => ({ object: describeObject(on), what: WHAT[kind]?.(item[0] ?? "") ?? "exists" }),
  isWholeObject: ({ kind }) => kind === "policy-document",

  requires({ kind, place, on, item: [first = ""], value }) {
    const own = objectSlot(place, on);
    if (own.kind === kind || kind === "quota") return [];
    if (kind === "membership") return [own, objectSlot(place, `user/${first}`)];
    if (kind === "instance-profile") return [own, objectSlot(place, `instance-profile/${first}`)];
    const policy = objectOfArn(kind === "attachment" ? first : kind === "boundary" ? String(value) : "");
    return policy ? [own, objectSlot(place, policy.on)] : [own];
  },

  affected: affectedInIam,
  equivalentGlobs: withoutPath,

  blockers({ kind, place, on }, partition) {
    const own = (...kinds: Kind[]) => kinds.map((kind) => ({ kind, place, on, item: [] }));
    const policies = own("attachment", "inline-policy");
    if (kind === "role") return [...policies, ...own("instance-profile")];
    if (kind === "profile") return [profileRoles(objectSlot(place, on))];
    if (kind === "group") return [...policies, ...own("membership")];
    if (kind === "user")
      return [...policies, ...own("credential"), { kind: "membership", place, item: [splitObject(on)[1]] }];
    return kind === "policy" ? [{ kind: "attachment", place, item: [arnOfObject(partition, place, on)] }] : [];
  },
};
