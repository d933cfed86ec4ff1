/**
 * IAM Identity Center's entries. The place is the `ACCOUNT/REGION` that administers it, which has one instance. Objects
 * are `permission-set/ARN` and `sso-group/ID`. One that a manifest creates has a `generated` symbol there until its name
 * tells which live one it is.
 *
 * | kind               | on             | item                                   | value            |
 * | ------------------ | -------------- | -------------------------------------- | ---------------- |
 * | sso-permission-set | itself         |                                        | its name         |
 * | sso-group          | itself         |                                        | its display name |
 * | sso-policy         | permission set | policy                                 | true             |
 * | sso-inline-policy  | permission set |                                        | document         |
 * | sso-boundary       | permission set |                                        | policy           |
 * | sso-assignment     | permission set | `sso-group/ID` or `sso-user/ID`, account | true           |
 * | sso-membership     | group          | `sso-user/ID`                          | true             |
 *
 * A policy is the ARN of one of AWS's, or `policy/[PATH/]NAME` for the one of that name in each assigned account.
 */
import { type Entry, type Scope, type Slot, splitObject } from "../../../core/entry.ts";
import type { Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import type { State } from "../../../core/state.ts";
import { code, lastPart } from "../../../core/text.ts";
import { shortName } from "../../../policy/arn.ts";
import type { ServiceModel } from "../../service.ts";

export type SsoObject = Pick<Slot, "place" | "on">;

export function ssoEntry(kind: Kind, place: string, on: string, item: string[] = [], value: Json = true): Entry {
  return { kind, place, on, item, value };
}

export const scopeOf = (kind: Kind, { place, on }: SsoObject): Slot => ({ kind, place, on, item: [] });

export const isPermissionSet = ({ on }: SsoObject) => on.startsWith("permission-set/");

export const objectOf = (object: SsoObject) =>
  scopeOf(isPermissionSet(object) ? "sso-permission-set" : "sso-group", object);

export const assignmentsOf = ({ place, on }: SsoObject): Scope => ({ kind: "sso-assignment", place, item: [on] });

/** "permission set", "group" or "user". */
export const nounOf = (on: string) => splitObject(on)[0].replace("sso-", "").replace("-", " ");

const idOf = (on: string) => shortName(splitObject(on)[1]);

/** Its name where that is declared or was read, and else its id. */
export function displayName(object: SsoObject, ...states: State[]): string {
  const name = states.map((state) => state.get(objectOf(object))?.value).find((value) => typeof value === "string");
  return name || idOf(object.on);
}

const phrase = (on: string) => `${nounOf(on)} ${code(idOf(on))}`;

function describeItem({ kind, item: [first = "", account = ""] }: Slot): string {
  if (kind === "sso-assignment") return `the assignment of ${phrase(first)} to account ${code(account)}`;
  if (kind === "sso-membership") return phrase(first);
  if (kind === "sso-policy") return code(lastPart(first));
  return kind === "sso-boundary" ? "the boundary" : kind === "sso-inline-policy" ? "the inline policy" : "exists";
}

export const identityCenterModel: ServiceModel = {
  describe: (slot) => ({ object: phrase(slot.on), what: describeItem(slot) }),
  requires: (entry) => (entry.kind === objectOf(entry).kind ? [] : [objectOf(entry)]),
  affected(entry, { before, after }) {
    const objects = [entry.on, ...entry.item.filter((part) => part.startsWith("sso-"))];
    return { names: objects.map((on) => displayName({ place: entry.place, on }, after, before)) };
  },
};
