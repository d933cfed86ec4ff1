import { groupBy, unique } from "../access/collections.ts";
import { hashOf } from "../access/json.ts";
import { hasSymbol } from "../access/symbol.ts";
import { code } from "../access/text.ts";
import { GOOGLE, splitPlace } from "../clouds/places.ts";
import type { ProjectSettings } from "../config/projects.ts";
import type { World } from "./change/worlds.ts";
import type { Judged } from "./findings.ts";
import type { PlannedProject } from "./plan.ts";
import { type Agent, causeOf } from "./rehearsal/agent.ts";
import { reachOf } from "./rehearsal/neighbours.ts";

export function accountsOf(agent: Agent): string[] {
  const accounts = reachOf(agent).map((scope) =>
    scope.place === GOOGLE ? agent.party.resource.destination.googleProject : splitPlace(scope).account,
  );
  return unique(accounts).filter((account) => !hasSymbol(account));
}

export function settingsHash({
  mode,
  account,
  googleProject,
  varFiles,
  variables,
  workspace,
}: ProjectSettings): string {
  return hashOf([mode, account, googleProject, varFiles, variables, workspace]);
}

export function plannedProjects(touched: readonly Agent[], { head }: World): PlannedProject[] {
  const atHead = new Set(head.map(({ project }) => project.id));
  return [...groupBy(touched, ({ party }) => party.project.id)].map(([id, agents]) => {
    const { project } = agents[0].party;
    return {
      id,
      root: project.root,
      mode: project.mode,
      accounts: unique(agents.flatMap(accountsOf)),
      settings: settingsHash(project),
      vanished: !atHead.has(id),
      assumed: agents.some(({ base, head }) => base?.resource.assumed || head?.resource.assumed),
    };
  });
}

/** A second writer would leave Terraform's state behind the cloud. */
export function refusedModes(touched: readonly Agent[]): Judged[] {
  return [...groupBy(touched, ({ party }) => party.project.id).values()].flatMap(([agent]): Judged[] => {
    const { id, root, mode, backend } = agent.party.project;
    if (mode !== "manage" || !backend) return [];
    const cause = causeOf(agent);
    const resource = { ...cause.resource, block: "backend", span: { ...backend, endLine: backend.line } };
    return [
      {
        rule: "manage-refused",
        introduced: true,
        subject: id,
        cause: { ...cause, resource },
        title: `Latchkey will not manage ${code(root)}, which keeps Terraform state`,
        detail:
          "Two writers would undo each other's work. Use `review` or `cleanup` mode, or stop applying it with Terraform and remove the block.",
      },
    ];
  });
}
