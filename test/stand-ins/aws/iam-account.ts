import { objectKey, splitObject } from "../../../src/core/entry.ts";
import { shortName } from "../../../src/policy/arn.ts";
import { arnOfObject, iamEntry, objectOfArn, objectSlot, pathOf } from "../../../src/services/aws/iam/model.ts";
import { pageOf, Refusal } from "../world.ts";
import { MANAGED_POLICIES } from "./managed-policies.ts";

export const TYPES = { Role: "role", User: "user", Group: "group" };

export const missing = (what) => new Refusal(404, "NoSuchEntity", `The ${what} cannot be found.`);
export const encoded = (document) => encodeURIComponent(JSON.stringify(document));

/** One account's IAM entries, with the look-ups and the shapes of answers that its calls share. */
export function iamAccount(world, account) {
  const { state } = world;
  const all = (kind, on = undefined, ...item) => state.within({ kind, place: account, on, item });
  const value = (kind, on, ...item) => state.get({ kind, place: account, on, item })?.value;
  const items = (kind, on) => all(kind, on).map(({ item }) => item[0]);
  const managed = (on) => (on.startsWith("aws-policy/") ? MANAGED_POLICIES.get(splitObject(on)[1]) : undefined);
  const arn = (on) => arnOfObject("aws", account, on, pathOf(state.get(objectSlot(account, on))));
  const exists = (on) => Boolean(managed(on) ?? state.get(objectSlot(account, on)));

  /** The object as it was spelt when it was created. */
  function need(on) {
    if (!exists(on)) throw missing(on.replace("/", " with name "));
    return state.get(objectSlot(account, on))?.on ?? on;
  }

  function byArn(text) {
    const object = objectOfArn(text ?? "");
    if (!object) throw new Refusal(400, "InvalidInput", `ARN ${text} is not valid.`);
    if (![account, "aws"].includes(object.account)) throw new Refusal(403, "AccessDenied", "Cross-account access.");
    return need(object.on);
  }

  function versions(on) {
    const key = objectKey(objectSlot(account, on));
    if (!world.policyVersions.has(key)) world.policyVersions.set(key, { all: ["v1"], current: "v1" });
    return world.policyVersions.get(key);
  }

  const tags = (on) => all("tag", on).map(({ item, value: Value }) => ({ Key: item[0], Value }));
  const boundedBy = (on) => all("boundary").filter((entry) => entry.value === arn(on));

  function principal(Type, on) {
    const boundary = value("boundary", on);
    return {
      [`${Type}Name`]: splitObject(on)[1],
      Arn: arn(on),
      Path: pathOf(state.get(objectSlot(account, on))),
      AssumeRolePolicyDocument: Type === "Role" ? encoded(value("trust", on)) : undefined,
      PermissionsBoundary: boundary && { PermissionsBoundaryType: "Policy", PermissionsBoundaryArn: boundary },
      Tags: tags(on),
    };
  }

  return {
    world,
    account,
    all,
    value,
    items,
    arn,
    exists,
    need,
    byArn,
    versions,
    tags,
    boundedBy,
    principal,
    put: (kind, on, item, content = undefined) => state.put(iamEntry(kind, account, on, item, content)),
    remove: (kind, on, ...item) => state.remove({ kind, place: account, on, item }),
    document: (on) => managed(on) ?? value("policy-document", on),
    attached: (on) => items("attachment", on).map((PolicyArn) => ({ PolicyArn, PolicyName: shortName(PolicyArn) })),
    profiles: (on) => items("instance-profile", on).map((InstanceProfileName) => ({ InstanceProfileName })),

    settings: (on) => ({
      Description: value("role-setting", on, "description"),
      MaxSessionDuration: value("role-setting", on, "maxSessionDuration") ?? 3600,
    }),

    policy: (on) => ({
      PolicyName: shortName(arn(on)),
      Arn: arn(on),
      Path: on.slice(on.indexOf("/"), on.lastIndexOf("/") + 1),
      DefaultVersionId: versions(on).current,
      Description: value("policy", on)?.description || undefined,
      AttachmentCount: all("attachment", undefined, arn(on)).length,
    }),

    /** One page of `list`, which `shape` turns into the answer's fields. */
    paged({ Marker, MaxItems }, list, shape) {
      const page = pageOf(world, list, Marker, MaxItems);
      return { ...shape(page.items), IsTruncated: page.next !== undefined, Marker: page.next };
    },
  };
}
