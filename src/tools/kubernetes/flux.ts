import { hashOf } from "../../core/json.ts";
import type { Resource } from "../../core/resource.ts";
import { symbolsIn } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { objectGap } from "../crossplane/unread-inputs.ts";
import type { UnreadInput } from "../project.ts";
import { describe, groupKindOf, type KubeObject } from "./objects.ts";
import { objectAt } from "./tree.ts";

/** The names of the variables that resources leave to be filled in, without their defaults. */
export function variablesIn(resources: readonly Resource[]): Set<string> {
  const labels = resources
    .flatMap(({ fields, destination }) => symbolsIn([fields, { ...destination }]))
    .map(({ label }) => label);
  return new Set(labels.map((label) => label.split(" or ")[0] ?? label));
}

/** Editing the value that Flux gives a placeholder changes access with no edit to the resource. */
export function substitutionGaps(objects: readonly KubeObject[], variables: ReadonlySet<string>): UnreadInput[] {
  return objects
    .filter(({ value }) => groupKindOf(value) === "kustomize.toolkit.fluxcd.io/Kustomization")
    .flatMap((object) => {
      const values = Object.entries(objectAt(object.value, "spec", "postBuild", "substitute")).filter(([name]) =>
        variables.has(name),
      );
      if (values.length === 0) return [];
      const names = listOf(values.map(([name]) => code(name)));
      const reason = `${describe(object)} sets ${names} for manifests of access. Plan the output of ${code("flux build")} to check it.`;
      return {
        ...objectGap(object, `in ${object.span.file}`, "unknown", reason),
        fingerprint: hashOf(Object.fromEntries(values)),
      };
    });
}
