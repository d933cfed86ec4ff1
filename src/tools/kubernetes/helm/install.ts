import { getOrCompute, memoize } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import type { JsonObject } from "../../../core/json.ts";
import { type Scan, scanText } from "../files.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import type { Chart, ChartFile, Template } from "./chart.ts";
import type { Branch } from "./outline.ts";
import type { Release } from "./release.ts";
import { type Inputs, inputsOf } from "./template-inputs.ts";
import { valuesAt } from "./values.ts";

/** A release with its chart, and what can be told of it before Helm is run. */
export interface Install {
  readonly release: Release;
  readonly chart: Chart;
  /** The chart's defaults and every layer, merged. */
  readonly values: JsonObject;
  readonly templates: readonly ScannedTemplate[];
}

export interface ScannedTemplate {
  readonly template: Template;
  readonly inputs: Inputs;
  /** It could print an object of a cloud controller. */
  readonly matters: boolean;
  /** It could print access, or something that a Composition makes into access. */
  readonly isAccess: boolean;
  /** The API groups of the Compositions that it could print. */
  readonly serves: readonly string[];
}

const scanOfBody = memoize((body: Branch) => scanText(body.text));
const textOfData = memoize(async (file: ChartFile) => {
  const content = await file.read().catch(fault);
  return content instanceof UserError ? "" : Buffer.from(content).toString();
});

/** An object can be written in a template, in a helper, in a data file or in the values, or in parts across them. */
export async function scanTemplates(
  templates: readonly Template[],
  chart: Chart,
  values: JsonObject,
  index: ManifestIndex,
): Promise<ScannedTemplate[]> {
  const json = JSON.stringify(values);
  const scans = new Map<string, Scan>();
  const scanOnce = (text: string) => getOrCompute(scans, text, () => scanText(text));
  const valuesMatter = index.matters(scanOnce(json));
  const scanned: ScannedTemplate[] = [];
  for (const template of templates) {
    const inputs = inputsOf(template.outline.body, template, chart, json);
    const bodies = [template.outline.body, ...inputs.helpers.map(({ body }) => body)];
    const texts = await index.limit.map(inputs.data, textOfData);
    if (valuesMatter) texts.push(JSON.stringify(valuesAt(values, inputs.valuePaths)));
    const matters = [...bodies.map(scanOfBody), ...texts.map(scanOnce)].some(index.matters);
    const scan = matters ? scanText([...bodies.map(({ text }) => text), ...texts].join("\n")) : undefined;
    // A helper that is gone could have held anything, in a template that has no object of its own.
    const isBroken = inputs.undefinedHelpers.length > 0 && chart.missing.length === 0 && !/^kind:/m.test(template.text);
    const isAccess = isBroken || (scan !== undefined && (scan.access || index.composes(scan)));
    scanned.push({ template, inputs, matters: matters || isBroken, isAccess, serves: scan?.serves ?? [] });
  }
  return scanned;
}
