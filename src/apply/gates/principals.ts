import picomatch from "picomatch";
import { type Slot, splitObject } from "../../access/entry.ts";
import type { Kind } from "../../access/kinds.ts";
import type { Operation } from "../../access/operation.ts";
import { objectOfArn } from "../../clouds/iam/model.ts";
import type { Plan } from "../../plan/plan.ts";

/** Which part of an entry's item names the principal that it grants to. */
const GRANTEE: Partial<Record<Kind, number>> = {
  "lake-grant": 0,
  "lake-grant-option": 0,
  "lake-admin": 0,
  "lake-read-only-admin": 0,
  "lake-trusted-owner": 0,
  "lake-default": 1,
  "default-object-acl": 0,
  "bucket-binding": 2,
  "google-binding": 2,
};

/** The operations that change the access of a principal that one of the globs names. */
export function touchingProtected(plan: Plan, operations: readonly Operation[], globs: readonly string[]): Operation[] {
  const patterns = globs.filter(Boolean).flatMap((glob) => [glob, ...withoutPath(glob)]);
  const isProtected = picomatch(patterns, { bash: true, dot: true, nocase: true });
  // A policy or a group changes what its holders may do, and only the plan's effects say who they are.
  const reachesHolder = plan.effects.some(({ principal }) => {
    const [, type, name = ""] = /^(role|user|group) `([^`]*)`/.exec(principal) ?? [];
    const accounts = plan.checkedAgainst.length > 0 ? plan.checkedAgainst : [""];
    return type && accounts.some((account) => iamNames(account, `${type}/${name}`).some((text) => isProtected(text)));
  });
  return operations.filter(
    ({ entry }) =>
      namesOf(entry).some((name) => isProtected(name)) || (reachesHolder && /^(policy|group)\//.test(entry.on)),
  );
}

/** Every way that a config might spell the principals of an entry. */
function namesOf({ kind, place, on, item }: Slot): string[] {
  const position = GRANTEE[kind];
  if (position === undefined) {
    return [...iamNames(place, on), ...(kind === "membership" ? iamNames(place, `user/${item[0]}`) : [])];
  }
  const grantee = item[position] ?? "";
  const object = objectOfArn(grantee);
  return [grantee, ...(object ? iamNames(object.account, object.on) : [grantee.slice(grantee.indexOf(":") + 1)])];
}

function iamNames(account: string, on: string): string[] {
  return [on, splitObject(on)[1], `${account}:${on}`];
}

/** An entry does not know its role's path, so an ARN protects that name under every path. */
function withoutPath(glob: string): string[] {
  const object = objectOfArn(glob);
  return object ? [`${object.account}:${object.on}`] : [];
}
