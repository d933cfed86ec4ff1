import { unique } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { documentValue, isObject, type JsonObject } from "../../core/json.ts";
import { code } from "../../core/text.ts";
import { annotationOf, groupOf, kindOf } from "../../tools/kubernetes/metadata.ts";
import { describe, type KubeObject } from "../../tools/kubernetes/objects.ts";
import { deepMerge, objectAt, textAt } from "../../tools/kubernetes/tree.ts";
import type { UptestOptions } from "./source.ts";

const TIMEOUT = "uptest.upbound.io/timeout";
const UPDATE = "uptest.upbound.io/update-parameter";
const EXAMPLE_ID = "meta.upbound.io/example-id";
const HOOK = /^uptest\.upbound\.io\/.*-hook$/;

export function manualReason({ value }: KubeObject): string | undefined {
  const name = "upjet.upbound.io/manual-intervention";
  if (!Object.hasOwn(objectAt(value, "metadata", "annotations"), name)) return undefined;
  return `It needs manual intervention: ${code(annotationOf(value, name) ?? "no reason is given")}.`;
}

export function uptestOptionsOf(objects: readonly KubeObject[]): UptestOptions {
  const timeouts = objects.flatMap((object) => {
    const text = annotationOf(object.value, TIMEOUT);
    if (text === undefined || /^0*[1-9]\d*$/.test(text)) return text ? [Number(text)] : [];
    throw new UserError(`${code(TIMEOUT)} of ${describe(object)} is ${code(text)}. Give a whole number of seconds.`);
  });
  const names = objects.flatMap(({ value }) => Object.keys(objectAt(value, "metadata", "annotations")));
  return {
    timeoutSeconds: timeouts.length > 0 ? Math.max(...timeouts) : undefined,
    skipsImport: objects.some(({ value }) => annotationOf(value, "uptest.upbound.io/disable-import") === "true"),
    hooks: unique(names.filter((name) => HOOK.test(name))),
  };
}

/** `iam/v1beta1/role` names a `Role` of `iam.aws.upbound.io/v1beta1`. */
function isNamedBy({ value }: KubeObject, exampleId: string): boolean {
  const version = textAt(value, "apiVersion")?.split("/")[1];
  return `${groupOf(value).split(".")[0]}/${version}/${kindOf(value)}`.toLowerCase() === exampleId.toLowerCase();
}

/** The objects that an example id names. Without one, all but Kubernetes' own and provider configs. */
export function subjectsOf(objects: readonly KubeObject[]): KubeObject[] {
  const ids = objects.flatMap(({ value }) => annotationOf(value, EXAMPLE_ID) ?? []);
  const named = objects.filter((object) => ids.some((id) => isNamedBy(object, id)));
  if (named.length > 0) return named;
  return objects.filter(({ value }) => groupOf(value).includes(".") && !kindOf(value).endsWith("ProviderConfig"));
}

/** The objects with each update parameter merged in. Undefined if there is none. */
export function withUpdates(objects: readonly KubeObject[]): KubeObject[] | undefined {
  const patches = new Map<KubeObject, JsonObject>();
  for (const object of objects) {
    const text = annotationOf(object.value, UPDATE);
    if (text === undefined) continue;
    const patch = documentValue(text);
    if (!isObject(patch)) throw new UserError(`${code(UPDATE)} of ${describe(object)} is not a JSON object.`);
    const id = annotationOf(object.value, EXAMPLE_ID) ?? "";
    const target = [object, ...objects].find((candidate) => isNamedBy(candidate, id)) ?? object;
    if (target === object || !patches.has(target)) patches.set(target, patch);
  }
  if (patches.size === 0) return undefined;
  return objects.map((object) => {
    const forProvider = patches.get(object);
    return forProvider ? { ...object, value: deepMerge(object.value, { spec: { forProvider } }) } : object;
  });
}
