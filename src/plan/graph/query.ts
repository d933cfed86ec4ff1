/** Questions about one tree, or about the live cloud with that tree's lines: who can make a request, and what a principal can. */
import { unique, uniqueBy } from "../../core/collections.ts";
import { mapStepText, type PathStep, type Position } from "../../core/finding.ts";
import { stableJson } from "../../core/json.ts";
import type { State } from "../../core/state.ts";
import { type AccessRequest, isAdministrator, type Principal, principalKey } from "../../services/graph.ts";
import { SERVICES } from "../../services/index.ts";
import type { ParsedProject } from "../../tools/project.ts";
import { diffProjectGroup } from "../diff/group-diff.ts";
import { groupProjects } from "../diff/project-groups.ts";
import { causeOf } from "../diff/resource-change.ts";
import type { LiveState } from "../live/live-state.ts";
import type { PlanOptions } from "../request.ts";
import { Sensitivity } from "../sensitivity/sensitivity.ts";
import { prepareSimulation, withLatestReads } from "../simulate/input.ts";
import { accessOf, assumptionsOn, isNamedBy, unseenDenies, withParts } from "./access.ts";
import { AccessGraph, isCertain, type Path } from "./access-graph.ts";
import { accessSteps, declaredAt, type StepContext, stepOf } from "./steps.ts";

/** One principal that can make the request, or that the principal asked about can act as. */
export interface Answer {
  readonly principal: string;
  /** False where an unknown value or an unread document decides it. */
  readonly certain: boolean;
  readonly path: readonly PathStep[];
  /** For `can`: the policies and roles that it has. */
  readonly holds?: readonly ({ readonly what: string } & Partial<Position>)[];
  /** The environments that the answer holds in, where the tree has several. */
  readonly environments?: readonly string[];
  /** What it takes for granted. */
  readonly assumptions: readonly string[];
}

export type Question = (graph: AccessGraph, context: StepContext, accounts: readonly string[]) => Answer[];

function assumptionsOf(holder: Principal, path: Path): string[] {
  return unique([...assumptionsOn(path), ...unseenDenies([holder.place])]);
}

export function whoCan(request: AccessRequest): Question {
  return (graph, context, accounts) => {
    const principals = graph.principals(accounts);
    const requests = withParts(request, graph.view.state);
    const direct = new Map(
      principals.map((principal) => [principalKey(principal), accessOf(graph, principal, requests, () => false)]),
    );
    const reaching = (certain: boolean) =>
      graph.reachedFrom(
        principals.filter((principal) => direct.get(principalKey(principal))?.isCertain === certain),
        principals,
      );
    const answers = [...reaching(true), ...reaching(false)].flatMap(({ principal, path }) => {
      const holder = path.at(-1)?.to ?? principal;
      const own = direct.get(principalKey(holder));
      if (!own || isAdministrator(principal)) return [];
      const access = { ...own, path, isCertain: own.isCertain && isCertain(path) };
      return [{ principal, access }];
    });
    answers.sort((a, b) => Number(b.access.isCertain) - Number(a.access.isCertain));
    return uniqueBy(answers, ({ principal }) => principalKey(principal)).map(({ principal, access }) => ({
      principal: principal.describe(context),
      certain: access.isCertain,
      path: accessSteps(context, access),
      assumptions: assumptionsOf(access.holder, access.path),
    }));
  };
}

/** Each principal that the glob names, then all that it can act as. */
export function whatCan(glob: string): Question {
  return (graph, context, accounts) =>
    graph
      .principals(accounts)
      .filter((principal) => isNamedBy([glob], principal))
      .flatMap((start) => graph.reach(start))
      .map(({ principal, path }) => ({
        principal: principal.describe(context),
        certain: isCertain(path),
        path: path.map((edge) => stepOf(context, edge)),
        assumptions: assumptionsOf(principal, path),
        holds: SERVICES.flatMap((service) => service.graph.holdings?.(principal, graph.view) ?? []).map((grant) => ({
          what: grant.describe(context),
          ...declaredAt(context, grant),
        })),
      }));
}

export interface QueryOptions extends Pick<PlanOptions, "config" | "redact"> {
  readonly liveState: LiveState;
  /** The AWS accounts and Google projects that `liveState` reads. */
  readonly accounts: readonly string[];
}

/** `failures` says what the cloud would not tell. */
export async function queryGraph(
  projects: readonly ParsedProject[],
  question: Question,
  options: QueryOptions,
): Promise<{ answers: Answer[]; failures: string[] }> {
  const { liveState, accounts, redact } = options;
  const groups = groupProjects({ base: projects, head: projects }, () => true);
  const sensitivity = new Sensitivity(projects, projects);
  const found = new Map<string, Answer>();
  const failures: string[] = [];
  for (const group of groups.length > 0 ? groups : [{ base: [], head: [] }]) {
    const diff = diffProjectGroup(group, { everything: true });
    const input = diff && prepareSimulation(diff, { liveState, sensitivity, options });
    const context: StepContext = {
      mayName: (text) => input?.naming.mayName(text) ?? !redact,
      declarer: (slot) => diff?.merge.declarations.head.of(slot).map(({ change, field }) => causeOf(change, field))[0],
    };
    let answers: Answer[];
    let graph: AccessGraph;
    do {
      const state: State = input ? withLatestReads(input).before : liveState.state;
      graph = new AccessGraph(state);
      answers = question(graph, context, accounts);
    } while (await liveState.read([...graph.needs, ...graph.needsToFollow]));
    sensitivity.observe(graph.view.state);
    failures.push(...graph.needs.flatMap((scope) => liveState.failureAt(scope) ?? []));
    const own = group.head.filter((parsed) => !groups.every(({ head }) => head.includes(parsed)));
    for (const answer of answers.map((raw) => redacted(raw, sensitivity))) {
      const key = stableJson({ ...answer });
      const environments = unique([...(found.get(key)?.environments ?? []), ...own.map(({ project }) => project.id)]);
      found.set(key, { ...answer, ...(environments.length > 0 && { environments }) });
    }
  }
  return { answers: [...found.values()], failures: unique(failures) };
}

function redacted(answer: Answer, sensitivity: Sensitivity): Answer {
  const redact = (text: string) => sensitivity.redact(text);
  const holds = answer.holds?.map((held) => ({ ...held, what: redact(held.what) }));
  return {
    ...answer,
    principal: redact(answer.principal),
    path: answer.path.map((step) => mapStepText(step, redact)),
    ...(holds && { holds }),
  };
}
