import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import type { Span } from "../../../core/resource.ts";
import { linesAt } from "../../../source/yaml.ts";
import { groupOf, kindOf } from "../../kubernetes/metadata.ts";
import { type KubeObject, spanOf, writtenObject } from "../../kubernetes/objects.ts";
import { at, listAt, objectAt, type Path, textAt } from "../../kubernetes/tree.ts";
import { patchType } from "./patch.ts";

export interface Written {
  readonly value: Json;
  readonly span: Span;
}

/** One entry of `resources`, with its patch sets spelled out. */
export interface Template {
  readonly name: string;
  readonly base: KubeObject;
  readonly patches: readonly Written[];
}

/** A Composition in either mode, as one list of templates. */
export interface CompositionDefinition {
  readonly templates: readonly Template[];
  /** The blocks that choose EnvironmentConfigs. */
  readonly environments: readonly JsonObject[];
  readonly environmentPatches: readonly Json[];
  /** The pipeline steps that run some other function. */
  readonly otherSteps: readonly Written[];
}

/** These neither make nor change a resource. */
const HARMLESS_FUNCTION = /auto-ready|sequencer|extra-resources|status-transformer|deletion-protection/;

const parsedCompositions = new WeakMap<KubeObject, CompositionDefinition>();

export function parseComposition(composition: KubeObject): CompositionDefinition {
  const parsedComposition = parsedCompositions.get(composition) ?? parse(composition);
  parsedCompositions.set(composition, parsedComposition);
  return parsedComposition;
}

function parse(composition: KubeObject): CompositionDefinition {
  const { value } = composition;
  const steps = itemsAt(composition, ["spec", "pipeline"]);
  const inputsOf = (group: string) =>
    steps.filter((step) => groupOf(at(step.value, "input")) === `${group}.fn.crossplane.io`);
  const [patching, choosing] = [inputsOf("pt"), inputsOf("environmentconfigs")];
  const sections: Path[] = steps.length > 0 ? patching.map(({ path }) => [...path, "input"]) : [["spec"]];

  const templates = new Map<string, Template>();
  for (const template of sections.flatMap((part) => templatesIn(composition, part))) {
    // An entry with no base patches what an earlier step made.
    const earlier = kindOf(template.base.value) ? undefined : templates.get(template.name);
    templates.set(
      template.name,
      earlier ? { ...earlier, patches: [...earlier.patches, ...template.patches] } : template,
    );
  }
  const isHarmless = (step: Json) => HARMLESS_FUNCTION.test(textAt(step, "functionRef", "name") ?? "");
  return {
    templates: [...templates.values()],
    environments: [at(value, "spec", "environment"), ...choosing.map((step) => at(step.value, "input", "spec"))].filter(
      isObject,
    ),
    environmentPatches: sections.flatMap((part) => listAt(value, ...part, "environment", "patches")),
    otherSteps: steps.filter((step) => !patching.includes(step) && !choosing.includes(step) && !isHarmless(step.value)),
  };
}

function itemsAt({ value, span, lines }: KubeObject, list: Path): (Written & { path: Path })[] {
  return listAt(value, ...list).map((item, index) => {
    const path = [...list, index];
    return { value: item, path, span: spanOf(span.file, linesAt(lines, path)) };
  });
}

function templatesIn(composition: KubeObject, part: Path): Template[] {
  const patchesAt = (path: Path) => itemsAt(composition, [...path, "patches"]);
  const sets = new Map(
    itemsAt(composition, [...part, "patchSets"]).map(({ value, path }) => [textAt(value, "name"), patchesAt(path)]),
  );
  return itemsAt(composition, [...part, "resources"]).map(({ value, span, path }, index) => {
    const linesOf = (key: string) => linesAt(composition.lines, [...path, key]);
    const base = writtenObject(objectAt(value, "base"), span.file, linesOf("base"));
    // Renaming the entry is what replaces a composed resource.
    const fieldSpans = { ...base.fieldSpans, "metadata.name": spanOf(span.file, linesOf("name")) };
    return {
      name: textAt(value, "name") ?? String(index),
      base: { ...base, span, fieldSpans },
      patches: patchesAt(path).flatMap((patch) =>
        patchType(patch.value) === "PatchSet" ? (sets.get(textAt(patch.value, "patchSetName")) ?? [patch]) : [patch],
      ),
    };
  });
}
