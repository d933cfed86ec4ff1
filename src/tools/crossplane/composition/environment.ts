import type { Json, JsonObject } from "../../../core/json.ts";
import { symbol } from "../../../core/symbol.ts";
import { nameOf } from "../../kubernetes/metadata.ts";
import type { ObjectIndex, Query } from "../../kubernetes/object-index.ts";
import { deepMerge, listAt, objectAt, textAt } from "../../kubernetes/tree.ts";
import type { Project } from "../../project.ts";
import { COMPOSITION_GROUP } from "../kinds.ts";
import type { CompositionDefinition } from "./definition.ts";
import { readField, type Source } from "./patch.ts";

/** The merged EnvironmentConfigs. Unless all of them are in the repository, what they lack is unknown. */
export function environmentOf(
  parsedComposition: CompositionDefinition,
  composite: Source,
  project: Project,
  objectIndex: ObjectIndex,
): Source {
  const choices = parsedComposition.environments.flatMap((block) => listAt(block, "environmentConfigs"));
  const chosen = choices.map((choice) => {
    const found = objectIndex.nearest(project, queryFor(choice, composite)).map(({ object }) => object.value);
    const takesMany = textAt(choice, "selector", "mode") === "Multiple";
    const names = new Set(found.map(nameOf));
    const isSettled = takesMany ? names.size === found.length : found.length === 1;
    return isSettled ? found.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1)) : [];
  });
  const isComplete = chosen.length > 0 && chosen.every((configs) => configs.length > 0);
  const defaults =
    isComplete || chosen.length === 0
      ? parsedComposition.environments.map((block) => objectAt(block, "defaultData"))
      : [];
  const layers = [...defaults, ...chosen.flat().map((config) => objectAt(config, "data"))];
  const inputs = choices.map((choice) => queryFor(choice, composite));
  return {
    value: layers.reduce<JsonObject>(deepMerge, {}),
    beyond: (path) => (isComplete ? undefined : symbol(`environment.${path.join(".")}`, inputs)),
  };
}

function queryFor(choice: Json, composite: Source): Query {
  const groupKind = `${COMPOSITION_GROUP}/EnvironmentConfig`;
  if (textAt(choice, "type") !== "Selector") return { groupKind, name: textAt(choice, "ref", "name") ?? "" };
  const labels = listAt(choice, "selector", "matchLabels").flatMap((label) => {
    const fieldPath = textAt(label, "valueFromFieldPath");
    const value = fieldPath === undefined ? textAt(label, "value") : readField(composite, fieldPath);
    return value === undefined ? [] : [[textAt(label, "key"), value]];
  });
  return { groupKind, labels: Object.fromEntries(labels) };
}
