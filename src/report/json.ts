import type { Plan } from "../plan/index.ts";
import { summariseByPrincipal } from "./permissions.ts";
import { conclusionOf, shownAccount } from "./verdict.ts";

/** Indented JSON that holds nothing a terminal or a CI runner would obey. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(
    /[\u007F-\u009F\u2028-\u202E\u2066-\u2069]|(?<=##)\[/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Fields are picked by name, because a plan also holds raw values that must never be shown. */
export function renderJson(plan: Plan): string {
  const { version, digest, resources, findings, changes } = plan;
  const shown = (ids: readonly string[]) => ids.map((id) => shownAccount(plan, id));
  const operations = plan.operations.map(
    ({ id, action, summary, project, mode, leftover, withheld, accept, goesFirst }) => {
      return { id, action, summary, project, mode, leftover, withheld, accept, goesFirst };
    },
  );
  return printableJson({
    version,
    digest,
    conclusion: conclusionOf(plan),
    resources,
    projects: plan.projects.map((project) => ({ ...project, accounts: shown(project.accounts) })),
    checkedAgainst: shown(plan.checkedAgainst),
    findings,
    unchecked: plan.unchecked,
    effects: summariseByPrincipal(plan.permissionChanges),
    changes,
    operations,
    kept: plan.kept ?? [],
    assumptions: plan.assumptions,
  });
}
