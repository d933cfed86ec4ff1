/**
 * Whether a unit of unread input could declare a slot. It could if each name in the slot can be spelled from the
 * unit's words, or fits a field whose value the unit leaves open. `prod-app` is spelled by `{{ .Values.env }}-app`
 * beside `env: prod`, and fits that field when nothing sets `env`.
 */
import { isObjectEntry, type Slot, splitObject } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { fitsAround, literalParts } from "../../core/symbol.ts";
import { shortName } from "../../policy/arn.ts";
import { SETTINGS, targetOf } from "../../services/aws/lakeformation/model.ts";
import { bindingParts } from "../../services/google/model.ts";
import { fold, type OpenField, type Outline, wordsOf } from "../../tools/unread/outline.ts";
import type { Unit } from "../../tools/unread/units.ts";

interface Name {
  /** As a field would hold it, such as a whole ARN. */
  readonly full: string;
  /** The part that every way to write it has. */
  readonly short: string;
  /** The folded keys of the fields that take it. */
  readonly keys: RegExp;
}

const MOST_HOPS = 2;

const name = (full: string, keys: RegExp, short = shortName(full)): Name => ({ full, short, keys });

export function couldDeclare({ outlines, callsModule = false }: Unit, slot: Slot): boolean {
  const [own] = outlines;
  const names = namesOf(slot);
  const isForModule = callsModule && (names.length > 1 || [...own.words].some((word) => /iam|role|polic/.test(word)));
  const speaksOfService = isForModule || own.services.includes(entryKind(slot.kind).service);
  if (!speaksOfService && !isUnmistakable(slot, own.words)) return false;

  const has = (word: string) => outlines.some(({ words }) => words.has(word));
  const assembles = outlines.some((outline) => outline.assembles) && (speaksOfService || outlines.length > 1);
  const isOpen = (field: OpenField) => !isSettled(field, outlines, []);
  const openFields = speaksOfService ? own.openFields.filter(isOpen) : [];
  const matches = names.map(({ full, short, keys }) => {
    const fields = openFields.filter(
      ({ key, pattern }) => keys.test(key) && [full, short].some((text) => fitsAround(text.toLowerCase(), pattern)),
    );
    const isNamed =
      (assembles ? canAssemble(short, has) : wordsOf(short).every(has)) ||
      fields.some(({ pattern }) =>
        /[a-z]/.test(
          literalParts(pattern)
            .join("")
            .replace(/^.*[:/]/, ""),
        ),
      );
    return { isNamed, fields };
  });
  if (!matches.every(({ isNamed, fields }) => isNamed || fields.length > 0)) return false;
  // A module or script that takes every name from its caller says nothing by itself. Its callers are units too.
  return (
    matches.some(({ isNamed }) => isNamed) ||
    (matches.length > 1 && matches.every(({ fields }) => fields.some(({ isParameter }) => !isParameter)))
  );
}

/** Whether the unit gives each input of a field a value, directly or through a field that passes another input on. */
function isSettled({ inputs }: OpenField, outlines: readonly Outline[], followed: readonly string[]): boolean {
  const isSet = (input: string) =>
    input !== "" &&
    !followed.includes(input) &&
    outlines.some(
      ({ assigned, openFields }) =>
        assigned.has(input) ||
        (followed.length < MOST_HOPS &&
          openFields.some((field) => field.key === input && isSettled(field, outlines, [...followed, input]))),
    );
  return inputs.length > 0 && inputs.every(isSet);
}

/** These grants have a name that is written for no other reason, so they are found in a format that nobody listed. */
function isUnmistakable(slot: Slot, words: ReadonlySet<string>): boolean {
  if (slot.kind === "bucket-binding") return words.has("roles") && !isAclRole(bindingParts(slot).role);
  if (slot.kind !== "attachment") return false;
  return slot.item[0]?.includes(":iam::aws:") || words.has("policy") || words.has("policies");
}

function namesOf(slot: Slot): Name[] {
  const { service } = entryKind(slot.kind);
  if (service === "lakeformation") return lakeNames(slot);
  const [type, object] = splitObject(slot.on);
  const holder = name(object, new RegExp(`^(iam)?${fold(type)}(name)?s?$`), object.slice(object.lastIndexOf("/") + 1));
  const [item] = slot.item;
  if (item === undefined || isObjectEntry(slot)) return [holder];
  if (service === "google") return [holder, ...googleNames(slot)];
  if (slot.kind === "attachment") return [holder, name(item, /polic(y|ies)(arns?)?$|^arns?$/)];
  return [holder, name(item, slot.kind === "membership" ? /^user(name)?s?$/ : /^(policy)?name$|^clientid/)];
}

/** An ACL says `READER` or `OWNER` for these. */
const isAclRole = (role: string) => role.startsWith("roles/storage.legacy");

function googleNames(slot: Slot): Name[] {
  const { role, member } =
    slot.kind === "default-object-acl" ? { role: "", member: slot.item[0] ?? "" } : bindingParts(slot);
  // An address is often built from a service account's id and a project that is given elsewhere.
  const id = member.replace(/^\w+:|@.*$/g, "");
  return [
    ...(id === "" ? [] : [name(member, /member|entit/, id)]),
    ...(role === "" || isAclRole(role) ? [] : [name(role, /^roles?$/, role.slice(role.lastIndexOf("/") + 1))]),
  ];
}

function lakeNames(slot: Slot): Name[] {
  const principal = name(slot.item[slot.kind === "lake-default" ? 1 : 0] ?? "", /principal|admins|owners/);
  const target = slot.on === SETTINGS ? {} : targetOf(slot);
  const parts = Object.entries(target).filter(([key, value]) => /^(database|table|arn)$/.test(key) && value !== "*");
  return [principal, ...parts.map(([, value]) => name(String(value), /database|table|name|arn/))];
}

/** Whether a name is a run of words. Digits come from any counter, and a single letter must stand alone in the name. */
function canAssemble(text: string, has: (word: string) => boolean): boolean {
  const parts = text.split(/[^A-Za-z0-9]+/).map(fold);
  const folded = parts.join("");
  const reached = new Set([0]);
  for (const start of reached) {
    for (let end = start + 1; end <= folded.length; end++) {
      const piece = folded.slice(start, end);
      if (/^\d+$/.test(piece) || (has(piece) && (piece.length > 1 || parts.includes(piece)))) reached.add(end);
    }
  }
  return reached.has(folded.length);
}
