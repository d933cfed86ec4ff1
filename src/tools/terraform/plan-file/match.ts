/**
 * Finds the project that a plan was made for, and takes from the plan only what that project's code leaves open.
 *
 * A plan is made from head, and its values are used on both sides. So a variable that head's own files give the same
 * value is left to each side's files: otherwise an edit of its value would not show as a change.
 */
import type { PlannedValues } from "../../../config/projects.ts";
import { UserError } from "../../../core/errors.ts";
import { type Json, sameJson } from "../../../core/json.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import { convert } from "../../../hcl/convert.ts";
import { attempt, unlessFailing } from "../../../hcl/errors.ts";
import { evaluate } from "../../../hcl/evaluate.ts";
import { fromJson, toJson } from "../../../hcl/json.ts";
import { parseType } from "../../../hcl/types.ts";
import type { Value } from "../../../hcl/value.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import type { ConfigBlock } from "../config/block.ts";
import { openRoot } from "../evaluation/root.ts";
import { type ProjectSpec, type Run, settled } from "../evaluation/run.ts";
import { constantScope, rootValue } from "../evaluation/variables.ts";
import { findProjects } from "../projects/find.ts";
import { readProject } from "../reading/project.ts";
import { type PlanFile, parsePlanFile } from "./parse.ts";

export interface GivenPlan {
  /** As the user typed it. */
  readonly name: string;
  readonly text: string;
  /** `FOLDER` or `FOLDER@ENVIRONMENT`. */
  readonly project?: string;
}

/** How a variable's value in the plan relates to what the repository gives it. */
type Agreement = "set alike" | "set otherwise" | "not set" | "left to the code";

export async function plannedValues(
  plans: readonly GivenPlan[],
  head: Snapshot,
  options: ReadOptions,
  isConcealed: boolean,
): Promise<Record<string, PlannedValues>> {
  const { specs } = await findProjects(head, { ...options, infers: true });
  const values: Record<string, PlannedValues> = {};
  for (const given of plans) {
    const plan = parsePlanFile(given.text, given.name);
    const { spec, agreements } = await projectOf(given, plan, specs);
    if (values[spec.id])
      throw new UserError(
        `Two plans are for ${code(nameOf(spec))}. Name the project of each, as ${code("--tf-plan FOLDER@ENVIRONMENT=FILE")}.`,
      );
    const taken = (wanted: Agreement) =>
      Object.fromEntries(
        [...agreements]
          .filter(([, agreement]) => agreement === wanted)
          .map(([name]) => [
            name,
            plan.sensitive.includes(name) ? symbol(`var.${name}`, spec.id) : (plan.variables[name] ?? null),
          ]),
      );
    const dataSources: Record<string, string> = {};
    const account = isConcealed ? undefined : plan.account;
    const planned = {
      overriding: taken("set otherwise"),
      variables: taken("not set"),
      attributes: plan.attributes,
      dataSources,
      account,
      isConcealed,
    };
    await readProject({
      ...spec,
      settings: { ...spec.settings, account: spec.settings.account ?? account },
      planned,
      onPlannedData: (identity, address) => Object.assign(dataSources, { [identity]: address }),
    });
    values[spec.id] = planned;
  }
  return values;
}

const nameOf = ({ id }: ProjectSpec) => id.slice(id.indexOf(":") + 1);

/** Of the projects with the plan's blocks, the one whose files agree best with its variables. */
async function projectOf({ name, project }: GivenPlan, plan: PlanFile, specs: readonly ProjectSpec[]) {
  const exact = specs.filter((spec) => nameOf(spec) === project);
  const named = exact.length > 0 ? exact : specs.filter(({ root }) => project === undefined || root === project);
  const compared = await Promise.all(
    named.map(async (spec) => {
      const { result: agreements } = await settled(spec, false, (run) => unlessFailing(() => compare(run, plan)));
      const count = (wanted: Agreement) => [...(agreements?.values() ?? [])].filter((each) => each === wanted).length;
      return agreements ? [{ spec, agreements, score: count("set alike") - count("set otherwise") }] : [];
    }),
  );
  const [best, ...others] = compared.flat().sort((a, b) => b.score - a.score);
  if (!best) {
    const subject = project === undefined ? "No root of head has" : `Head has no root ${code(project)} with`;
    throw new UserError(`${subject} the resources and modules of ${code(name)}. Make the plan from head.`);
  }
  const tied = [best, ...others.filter(({ score }) => score === best.score)].map(({ spec }) => code(nameOf(spec)));
  if (tied.length > 1)
    throw new UserError(`${code(name)} fits ${listOf(tied, 5)}. Name one, as ${code("--tf-plan PROJECT=FILE")}.`);
  return best;
}

/** Undefined if the plan is of other code. */
function compare(run: Run, plan: PlanFile): Map<string, Agreement> | undefined {
  const { resources, calls, variables } = openRoot(run).config;
  const blocks = [...resources.keys(), ...Array.from(calls.keys(), (call) => `module.${call}`)];
  // A plan may list the data sources of `check` blocks and leave out ephemeral resources.
  const managed = (addresses: readonly string[]) =>
    addresses.filter((address) => !/^(data|ephemeral)\./.test(address)).sort();
  if (!sameJson(managed(blocks), managed(plan.blocks))) return undefined;
  const shared = [...variables].filter(([name]) => Object.hasOwn(plan.variables, name));
  return new Map(shared.map(([name, block]) => [name, agreementOf(run, name, block, plan.variables[name] ?? null)]));
}

function agreementOf(run: Run, name: string, block: ConfigBlock, planned: Json): Agreement {
  const [type, fallback] = [block.arguments.get("type"), block.arguments.get("default")];
  const scope = constantScope(run, block.file);
  const typed = (value: Value) => toJson(type ? convert(value, parseType(type.expression, scope)) : value);
  const agreement = attempt((): Agreement => {
    const given = rootValue(run, name, type);
    const own = given === undefined ? fallback && evaluate(fallback.expression, scope) : given;
    if (own === undefined) return "not set";
    if (hasSymbol(typed(own))) return "left to the code";
    if (sameJson(typed(own), typed(fromJson(planned)))) return given === undefined ? "left to the code" : "set alike";
    return given === undefined ? "not set" : "set otherwise";
  });
  return agreement ?? "left to the code";
}
