import { unique, uniqueBy } from "../../../access/collections.ts";
import { type Entry, keyOf, type Scope, type Slot } from "../../../access/entry.ts";
import { hasSymbol } from "../../../access/symbol.ts";
import { capitalise } from "../../../access/text.ts";
import { objectOfArn, objectSlot } from "../../../clouds/iam/model.ts";
import { describe, phrase } from "../../../clouds/models.ts";
import { splitPlace } from "../../../clouds/places.ts";
import type { Answer, Hazard, Scene } from "../../scene.ts";
import { isDocument, policyOf, usageOf } from "../documents.ts";

const LAKE_KINDS = ["lake-grant", "lake-admin", "lake-read-only-admin"];

const isPrincipal = ({ kind }: Slot) => kind === "role" || kind === "user";

/** The roles and users of its own account that an entry names. The cloud checks that they exist. */
function principalsIn(entry: Entry): Slot[] {
  const { account } = splitPlace(entry);
  const inDocument = isDocument(entry) && usageOf(entry) !== "identity";
  const ids = inDocument
    ? policyOf(entry).statements.flatMap((s) => [...(s.principals?.AWS ?? []), ...(s.notPrincipals?.AWS ?? [])])
    : entry.item.slice(0, LAKE_KINDS.includes(entry.kind) ? 1 : 0);
  return unique(ids)
    .flatMap((id) => {
      const object = objectOfArn(id);
      return object?.account === account && !hasSymbol(object.on) ? [objectSlot(account, object.on)] : [];
    })
    .filter(isPrincipal);
}

export function missingPrincipals(scene: Scene): Answer {
  const { before, after, focus, writes } = scene;
  // A deletion also breaks what names the principal from objects that the change does not touch.
  const deletes = writes.some((write) => !write.after && isPrincipal(write.slot));
  const deleted = (principal: Slot) => before.get(principal) !== undefined;
  const inFocus = new Set(focus.map(keyOf));
  const hazards = uniqueBy(deletes ? [...focus, ...after] : focus, keyOf).flatMap((entry) =>
    principalsIn(entry).flatMap((principal): Hazard[] => {
      if (after.get(principal)) return [];
      if (!deleted(principal) && !(inFocus.has(keyOf(entry)) && scene.isLive(principal))) return [];
      const cause = scene.declarer(entry);
      if (cause?.side !== "head" || !scene.mayName(principal.on.slice(principal.kind.length + 1))) return [];
      const title = `${capitalise(phrase(entry))} names ${describe(principal).object}, which ${deleted(principal) ? "this change deletes" : "does not exist"}`;
      const detail = `AWS refuses to write a principal that it cannot find, so the apply fails. Take the ${principal.kind} out of it, correct the name, or ${deleted(principal) ? "keep" : "create"} the ${principal.kind}.`;
      return [
        {
          rule: "missing-principal",
          subject: `${keyOf(entry)} ${keyOf(principal)}`,
          cause,
          refused: [entry],
          title,
          detail,
        },
      ];
    }),
  );
  return { hazards };
}

/** Only principals that a write newly names are looked up. */
export function principalNeeds({ writes }: Scene): Scope[] {
  return writes.flatMap(({ before, after }) => {
    const known = new Set(before && principalsIn(before).map(keyOf));
    return after ? principalsIn(after).filter((principal) => !known.has(keyOf(principal))) : [];
  });
}
