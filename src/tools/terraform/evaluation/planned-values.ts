import type { Json } from "../../../core/json.ts";
import { symbolsIn } from "../../../core/symbol.ts";
import { fromJson } from "../../../hcl/json.ts";
import { markSecret } from "../../../hcl/secrets.ts";
import type { Value } from "../../../hcl/value.ts";
import type { ResourceInstance } from "./resource.ts";
import type { Run } from "./run.ts";

/** A value from `--tf-plan`. Where the result is public, it is kept as secret as anything else that only the cloud knows. */
export function plannedValue(run: Run, json: Json): Value {
  const value = fromJson(json);
  if (!run.spec.planned?.isConcealed) return value;
  markSecret(value, run.secrets);
  return run.onSensitive(value);
}

/** What `--tf-plan` says of an attribute that the code leaves unknown or to be generated. `computed` is what the code gives. */
export function plannedAttribute(
  instance: ResourceInstance,
  name: string,
  computed: Value | undefined,
): Value | undefined {
  const { run } = instance.instanceKey.context.module;
  const { planned, onPlannedData } = run.spec;
  const isGenerated = typeof computed === "string" && symbolsIn(computed).some(({ kind }) => kind === "generated");
  if (!planned || (computed !== undefined && !isGenerated) || instance.body.names().includes(name)) return undefined;

  let address: string | undefined = instance.address;
  if (instance.isData) {
    // The plan holds what head asked for. Base gets that answer only where it asks the same.
    const identity = instance.unknown("");
    if (onPlannedData) onPlannedData(identity, address);
    else address = planned.dataSources[identity];
  }
  const attributes = address === undefined ? undefined : planned.attributes[address];
  const value = attributes && Object.hasOwn(attributes, name) ? attributes[name] : undefined;
  return value === undefined || value === null ? undefined : plannedValue(run, value);
}
