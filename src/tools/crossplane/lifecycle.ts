import { isList, type JsonObject } from "../../core/json.ts";
import type { Lifecycle } from "../../core/resource.ts";
import { annotationOf } from "../kubernetes/metadata.ts";
import { namespaceOf } from "../kubernetes/objects.ts";
import { neverPrunedBy } from "../kubernetes/pruning.ts";
import { at, textAt, textsAt } from "../kubernetes/tree.ts";

export function lifecycleOf(value: JsonObject): Lifecycle {
  const policies = isList(at(value, "spec", "managementPolicies"))
    ? textsAt(value, "spec", "managementPolicies")
    : ["*"];
  const setting = `managementPolicies: [${policies.join(", ")}]`;
  const may = (action: string) => policies.includes("*") || policies.includes(action);

  // Namespaced resources have no deletion policy, and elsewhere an explicit Delete in the list beats it.
  const orphans =
    namespaceOf(value) === undefined &&
    textAt(value, "spec", "deletionPolicy") === "Orphan" &&
    !policies.includes("Delete");
  const paused = annotationOf(value, "crossplane.io/paused") === "true" ? 'crossplane.io/paused: "true"' : undefined;
  const retainedBy =
    paused ?? (may("Delete") ? undefined : setting) ?? (orphans ? "deletionPolicy: Orphan" : neverPrunedBy(value));
  const inertBy = paused ?? (may("Create") || may("Update") ? undefined : setting);

  return {
    ...(retainedBy && { retainedBy }),
    ...(inertBy && { inertBy }),
    ...(paused && { paused: true }),
    ...(!may("Update") && { ignores: { fields: "all", by: setting } }),
  };
}
