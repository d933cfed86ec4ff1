import { distance } from "fastest-levenshtein";
import { code } from "../../access/text.ts";
import { claimsOf } from "../../manifests/claims.ts";
import { type Agent, causeOf } from "../rehearsal/agent.ts";
import type { Answer, Doubt } from "../scene.ts";
import type { Outcome } from "./outcome.ts";
import { nameOf } from "./wording.ts";

const TYPO_DISTANCE = 2;

const plain = (field: string) => field.toLowerCase().replaceAll("_", "");

/** Which fields only seem to be dropped? No provider checks the names for Latchkey, and a dropped field revokes. */
export function whatIsMisspelt({ touched }: Outcome): Answer {
  return { doubts: [...touched].flatMap(slipsOf) };
}

function slipsOf(agent: Agent): Doubt[] {
  const [base, head] = [agent.base?.resource, agent.head?.resource];
  if (!base || !head) return [];
  const dropped = [...claimsOf(base).read].filter(
    (field) => base.fields[field] !== undefined && head.fields[field] === undefined,
  );
  return Object.keys(head.fields)
    .filter((field) => base.fields[field] === undefined && !claimsOf(head).read.has(field))
    .flatMap((field) => {
      const meant = dropped.find((old) => distance(plain(old), plain(field)) <= TYPO_DISTANCE);
      if (meant === undefined) return [];
      const reason = `${nameOf(agent)} has ${code(field)} in place of ${code(meant)}, which looks like a slip. Correct it, or delete it.`;
      return [{ subject: `${head.address} ${field}`, cause: causeOf(agent, field), reason }];
    });
}
