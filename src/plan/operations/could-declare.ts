/**
 * Whether a unit of unread input could declare a slot. It could if each name in the slot can be spelled from the
 * unit's words, or fits a field whose value the unit leaves open. `prod-app` is spelled by `{{ .Values.env }}-app`
 * beside `env: prod`, and fits that field when nothing sets `env`.
 */
import type { Slot } from "../../core/entry.ts";
import { fitsAround, literalParts } from "../../core/symbol.ts";
import { serviceOf } from "../../services/index.ts";
import { fold, type OpenField, type Outline, wordsOf } from "../../tools/unread/outline.ts";
import type { Unit } from "../../tools/unread/units.ts";

/** How many fields an input is followed through, as in `a: {{ .b }}` with `b: {{ .c }}`. */
const MOST_HOPS = 2;

export function couldDeclare({ outlines, callsModule = false }: Unit, slot: Slot): boolean {
  const [own] = outlines;
  const { id, operations } = serviceOf(slot);
  const names = operations.vocabulary.namesOf(slot);
  const isForModule = callsModule && (names.length > 1 || [...own.words].some((word) => /iam|role|polic/.test(word)));
  const usesService = isForModule || own.services.includes(id);
  if (!usesService && !operations.vocabulary.isUnmistakable(slot, own.words)) return false;

  const has = (word: string) => outlines.some(({ words }) => words.has(word));
  const assembles = outlines.some((outline) => outline.assembles) && (usesService || outlines.length > 1);
  const isOpen = (field: OpenField) => !isSettled(field, outlines, []);
  const openFields = usesService ? own.openFields.filter(isOpen) : [];
  const matches = names.map(({ full, short, keys }) => {
    const fields = openFields.filter(
      ({ key, pattern }) => keys.test(key) && [full, short].some((text) => fitsAround(text.toLowerCase(), pattern)),
    );
    const isNamed = (assembles ? canAssemble(short, has) : wordsOf(short).every(has)) || fields.some(hasLiteralName);
    return { isNamed, fields };
  });
  if (!matches.every(({ isNamed, fields }) => isNamed || fields.length > 0)) return false;
  // A module or script that takes every name from its caller declares nothing alone. Its callers are checked as units.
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

/** Whether the field spells out part of the name itself, and not only the start of an ARN or a path. */
function hasLiteralName({ pattern }: OpenField): boolean {
  const literal = literalParts(pattern).join("");
  return /[a-z]/.test(literal.replace(/^.*[:/]/, ""));
}

/**
 * Whether the name can be made by joining words of the unit. Digits always match, since any counter can supply them.
 * A one-letter word counts only where it stands alone in the name.
 */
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
