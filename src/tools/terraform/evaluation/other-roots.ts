/** The outputs of one root as another reads them, through a Terragrunt `dependency` or `terraform_remote_state`. */

import { getOrCompute } from "../../../core/collections.ts";
import { hashOf, isObject } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { attempt } from "../../../hcl/errors.ts";
import { toJson } from "../../../hcl/json.ts";
import { unknownMember } from "../../../hcl/lookup.ts";
import type { Scope } from "../../../hcl/scope.ts";
import { attributeOf, isMapping, lazy, type Value } from "../../../hcl/value.ts";
import { STATE_OUTPUTS } from "../config/outside-reads.ts";
import { stateKey } from "../projects/backends.ts";
import { openObject } from "./context.ts";
import { ModuleInstance } from "./module.ts";
import type { ResourceInstance } from "./resource.ts";
import { openRoot } from "./root.ts";
import type { ProjectSpec, Run } from "./run.ts";
import { restsOnDefaults, untrustedDefaults } from "./variables.ts";

/**
 * An output that cannot be evaluated, or only with doubtful defaults, is a member of the symbol `unknown`. So is every
 * output if there is a `doubt`, which ends the message about an edited one.
 */
export function outputsOf(run: Run, spec: ProjectSpec, unknown: string, scope: Scope, doubt?: string): Value {
  const open = getOrCompute(run.otherRoots, spec.id, () =>
    lazy(() => {
      const other = run.forOther(spec);
      const { config, faults } = openRoot(other);
      if (faults.length > 0) return undefined;
      const module = new ModuleInstance(other, config);
      return { module, outputs: module.outputs() };
    }),
  );
  const evaluated = (name: string) => {
    const { module, outputs } = open() ?? {};
    if (!module || !isMapping(outputs)) return undefined;
    const { value, notes } = module.run.tracer.collect(() => {
      const output = attributeOf(outputs, name);
      // Computes every member, so that the notes are complete.
      toJson(output ?? null);
      return output;
    });
    if (!doubt && !restsOnDefaults(module, notes)) return value;
    noteGuessedOutput(run, module, name, value, doubt ?? untrustedDefaults(module));
    return undefined;
  };
  return openObject(
    () => unknown,
    (name) => attempt(() => evaluated(name)) ?? unknownMember(unknown, name, scope),
  );
}

/** The symbol that stands for such an output stays the same when the output is edited. */
function noteGuessedOutput(
  reader: Run,
  root: ModuleInstance,
  name: string,
  guess: Value | undefined,
  doubt: string,
): void {
  const { id, root: folder } = root.run.spec;
  const configBlock = root.config.outputs.get(name);
  if (!configBlock) return;
  const fingerprint = hashOf(toJson(guess ?? null));
  const unreadInput = {
    ...root.position(configBlock),
    id: `guessed output ${id} ${name}`,
    fingerprint,
    onlyEdits: fingerprint,
    cause: "unknown" as const,
    reason: `Access in ${code(reader.spec.root)} reads the output ${code(name)} of ${code(folder)}, which changes ${doubt}`,
  };
  reader.tracer.note({ kind: "unread", unreadInput });
}

/** The attribute, if it is the outputs of a state that one project of the repository keeps. */
export function remoteOutputs(instance: ResourceInstance, attribute: string): Value | undefined {
  const other = instance.isData && STATE_OUTPUTS.get(instance.type) === attribute && remoteRoot(instance);
  if (!other) return undefined;
  const { context } = instance.instanceKey;
  const { run } = context.module;
  const { mode } = run.spec.settings;
  // No write may rest on a guess at what a state holds.
  const doubt =
    mode === "review"
      ? undefined
      : `and is not followed in ${code(mode)} mode. Give it under ${code("values")} in the config`;
  if (!doubt) run.resolvedStates.add(other.root);
  return outputsOf(run, other, instance.unknown(attribute), context.scope(), doubt);
}

/** The project that keeps the state which a data source of `STATE_OUTPUTS` reads. */
export function remoteRoot(instance: ResourceInstance): ProjectSpec | undefined {
  const { run } = instance.instanceKey.context.module;
  const { settings, root, infers } = run.spec;
  const isGiven = Object.keys(settings.values ?? {}).some((key) => key.startsWith(`${instance.address}.`));
  if (!infers || isGiven) return undefined;
  run.noteImpure(instance.address);
  const { backend = "remote", config, organization = null, workspace = "default" } = instance.arguments();
  const [given, named] =
    instance.type === "tfe_outputs" ? [{ organization, name: workspace }, "default"] : [config, workspace];
  const key = isObject(given) ? stateKey(String(backend), given, root) : undefined;
  return key === undefined ? undefined : run.findRoot({ state: key, workspace: String(named) });
}
