import { uniqueBy } from "../../access/collections.ts";
import { isOpen, keyOf } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { hasSymbol } from "../../access/symbol.ts";
import { requires } from "../../clouds/models.ts";
import type { Survey } from "../../plan/live/survey.ts";
import type { Agent } from "../../plan/rehearsal/agent.ts";
import type { Intent } from "../../plan/rehearsal/intent.ts";
import { latchkeysIntents } from "../../plan/rehearsal/latchkey.ts";

/** What the agents declare and the cloud certainly lacks, or holds with another value. */
export function differencesOf(agents: readonly Agent[], survey: Survey): { missing: Intent[]; different: Intent[] } {
  const puts = agents
    .flatMap((agent) => latchkeysIntents(agent, survey.state))
    .filter(({ action, entry }) => action === "put" && KINDS[entry.kind].nature !== "fact")
    .filter(({ entry }) => !isOpen(entry) && survey.isLive(entry));
  const distinct = uniqueBy(puts, ({ entry }) => keyOf(entry));
  const absent = distinct.filter(({ entry }) => !survey.state.get(entry));
  const absentKeys = new Set(absent.map(({ entry }) => keyOf(entry)));
  return {
    // A missing role is one difference, however much would be on it.
    missing: absent.filter(({ entry }) => !requires(entry).some((object) => absentKeys.has(keyOf(object)))),
    different: distinct.filter(({ entry }) => survey.state.get(entry) && !hasSymbol(entry.value)),
  };
}
