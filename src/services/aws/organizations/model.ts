/**
 * The entries of AWS Organizations. The place is the account that administers it. A target is an account, an
 * organizational unit or the root. A policy that a manifest creates has a `generated` symbol for its id until its name
 * tells which live one it is.
 *
 * | kind               | on              | item      | value                                            |
 * | ------------------ | --------------- | --------- | ------------------------------------------------ |
 * | org-policy         | `org-policy/ID` |           | its name                                         |
 * | scp, rcp           | policy          |           | document                                         |
 * | org-policy-content | policy          | its type  | the content of a policy of any other type        |
 * | org-attachment     | `org-target/ID` | policy id | true                                             |
 * | org-ancestors      | an account      |           | the targets above it, or `MANAGEMENT`            |
 */
import { type Entry, type Scope, type Slot, splitObject } from "../../../core/entry.ts";
import { asList, isObject, type Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { isAwsAccount } from "../../../core/places.ts";
import type { State } from "../../../core/state.ts";
import { code } from "../../../core/text.ts";
import type { ServiceModel } from "../../service.ts";

/** No control policy applies to the management account. */
export const MANAGEMENT = "management account";

export const SCP = "SERVICE_CONTROL_POLICY";
export const RCP = "RESOURCE_CONTROL_POLICY";

/** The size limit of an SCP, which AWS doubled in May 2026. An RCP had the same limit until then, and may have kept it. */
export const MAX_SIZE = 10_240;
export const SAFE_RCP_SIZE = 5_120;

export const idOf = ({ on }: Pick<Slot, "on">) => splitObject(on)[1];

export function policySlot(kind: Kind, place: string, id: string): Slot {
  return { kind, place, on: `org-policy/${id}`, item: [] };
}

export function targetSlot(kind: Kind, place: string, id: string): Slot {
  return { kind, place, on: `org-target/${id}`, item: [] };
}

export function attachment(place: string, target: string, policy: string): Entry {
  return { ...targetSlot("org-attachment", place, target), item: [policy], value: true };
}

export const attachmentsOf = (policy: Slot): Scope => ({
  kind: "org-attachment",
  place: policy.place,
  item: [idOf(policy)],
});

/** A control policy is kept as an identity policy: without its Sids, and without the `Principal` that is always `*`. */
export function contentEntry(place: string, id: string, type: string, content: Json): Entry {
  if (type !== SCP && type !== RCP)
    return { ...policySlot("org-policy-content", place, id), item: [type], value: content };
  const isDropped = (key: string, value: Json) =>
    key === "Sid" || (type === RCP && key === "Principal" && (value === "*" || isEveryone(value)));
  const plain = (statement: Json) =>
    isObject(statement)
      ? Object.fromEntries(Object.entries(statement).filter(([key, value]) => !isDropped(key, value)))
      : statement;
  const value =
    isObject(content) && content.Statement ? { ...content, Statement: asList(content.Statement).map(plain) } : content;
  return { ...policySlot(type === SCP ? "scp" : "rcp", place, id), value };
}

function isEveryone(principal: Json): boolean {
  return isObject(principal) && Object.values(principal).flat().join() === "*";
}

/** The policy's document or other content, if that is declared or was read. */
export function contentOf(state: State, place: string, id: string): Entry | undefined {
  return state.beside(policySlot("org-policy", place, id)).find(({ kind }) => kind !== "org-policy");
}

export const isRoot = (target: string) => target.startsWith("r-");

export function targetNoun(target: string): string {
  if (isAwsAccount(target)) return "account";
  return isRoot(target) ? "organization root" : target.startsWith("ou-") ? "organizational unit" : "target";
}

export const organizationsModel: ServiceModel = {
  describe(slot) {
    const id = idOf(slot);
    if (slot.on.startsWith("org-policy/"))
      return { object: `organization policy ${code(id)}`, what: slot.kind === "org-policy" ? "exists" : "the content" };
    const what =
      slot.kind === "org-attachment" ? `policy ${code(slot.item[0] ?? "")}` : "its place in the organization";
    return { object: `${targetNoun(id)} ${code(id)}`, what };
  },
  requires({ kind, place, on, item }) {
    if (kind === "org-policy" || kind === "org-ancestors") return [];
    return [policySlot("org-policy", place, kind === "org-attachment" ? (item[0] ?? "") : idOf({ on }))];
  },
  affected: (entry) => ({ names: [idOf(entry)] }),
  blockers: (policy) => [attachmentsOf(policy)],
};
