/** Whose access an IAM entry decides: its own role, user or group, and whoever it reaches through that object. */
import { groupBy, unique } from "../../../core/collections.ts";
import { type Entry, type Scope, type Slot, splitObject } from "../../../core/entry.ts";
import { entryKind } from "../../../core/kind.ts";
import { canonicalStatement, parsePolicy } from "../../../policy/document.ts";
import type { Affected, States } from "../../service.ts";
import { holdersScope, objectOfArn } from "./model.ts";

export function affectedInIam(entry: Entry, states: States): Affected {
  const { kind, place, on, item } = entry;
  if (kind === "membership") return { names: [on, `user/${item[0]}`].flatMap((object) => spellings(place, object)) };
  const own = spellings(place, on);
  if (kind === "trust") return { names: [...own, ...affectedByDocument(entry, states).names] };
  if (entryKind(kind).nature !== "access") return { names: own };

  const read = (scope: Scope) => [...states.before.within(scope), ...states.after.within(scope)];
  // A new policy has no attachments to read, and each attachment that the change adds is an entry of its own.
  const holderScopes = kind === "policy-document" && states.before.get(entry) ? [holdersScope(entry)] : [];
  const holders = holderScopes.flatMap(read).map(({ item: [holder = ""] }) => holder);
  const memberScopes = unique([on, ...holders])
    .filter((object) => splitObject(object)[0] === "group")
    .map((group): Scope => ({ kind: "membership", place, on: group, item: [] }));
  const members = memberScopes.flatMap(read).map(({ item: [user] }) => `user/${user}`);
  return {
    names: [...own, ...unique([...holders, ...members]).flatMap((object) => spellings(place, object))],
    scopes: [...holderScopes, ...memberScopes],
  };
}

/** The principals that a trust or resource policy names, and whose statements the change alters. */
export function affectedByDocument(slot: Slot, { before, after }: States): Affected {
  const [was, is] = [statementsByPrincipal(before.get(slot)), statementsByPrincipal(after.get(slot))];
  const changed = unique([...was.keys(), ...is.keys()]).filter((id) => was.get(id) !== is.get(id));
  return { names: changed.flatMap(principalSpellings) };
}

function statementsByPrincipal(document: Entry | undefined): Map<string, string> {
  const mentions = (document ? parsePolicy(document.value).statements : []).flatMap((statement) => {
    const text = canonicalStatement({ ...statement, principals: undefined, notPrincipals: undefined });
    return [
      ...(statement.principals?.AWS ?? []).map((id) => ({ id, text })),
      ...(statement.notPrincipals?.AWS ?? []).map((id) => ({ id, text: `not ${text}` })),
    ];
  });
  const byId = [...groupBy(mentions, ({ id }) => id)];
  return new Map(byId.map(([id, own]) => [id, String(unique(own.map(({ text }) => text)).sort())]));
}

/** The ways that a config may spell an ARN or another id of an AWS principal. */
export function principalSpellings(id: string): string[] {
  const object = objectOfArn(id);
  return [id, ...(object ? spellings(object.account, object.on) : [id.slice(id.indexOf(":") + 1)])];
}

function spellings(account: string, on: string): string[] {
  return [on, splitObject(on)[1], `${account}:${on}`];
}

/** An entry does not know its role's path, so an ARN in a config means that name under every path. */
export function withoutPath(glob: string): string[] {
  const object = objectOfArn(glob);
  return object ? [`${object.account}:${object.on}`] : [];
}
