import { covers, type Scope } from "../../../core/entry.ts";
import type { State } from "../../../core/state.ts";
import { mayEqual } from "../../../core/symbol.ts";
import { projectNumber } from "../../dialects/terraform-schema.ts";
import type { UsualDefault } from "../../service.ts";
import { binding, bindingParts } from "../model.ts";
import { EDITOR } from "./roles.ts";

const agentOf = (number: string) => `serviceAccount:${number}@cloudservices.gserviceaccount.com`;

/** Google makes the Google APIs service agent an Editor of a project. Its address has the project's number. */
export function missingServiceAgent(scope: Scope, cloud: State): UsualDefault | undefined {
  const { on } = scope;
  if (!on?.startsWith("project/")) return undefined;
  const agent = agentOf(projectNumber(on.slice("project/".length)));
  const slot = binding(on, EDITOR, agent);
  const editors = cloud.within({ ...slot, item: [EDITOR, ""] }).map((entry) => bindingParts(entry).member);
  if (!covers(scope, slot) || editors.some((member) => mayEqual(member, agent))) return undefined;
  return {
    slot,
    what: `\`${EDITOR}\` for Google's service agent \`${agentOf("PROJECT_NUMBER")}\``,
    why: "Google grants it by default, and managed instance groups and other services fail without it.",
  };
}
