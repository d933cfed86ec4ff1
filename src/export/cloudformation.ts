import { dump } from "js-yaml";
import { unique } from "../core/collections.ts";
import type { Json } from "../core/json.ts";
import { splitPlace } from "../core/places.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code, listOf } from "../core/text.ts";
import { loadExporters } from "../services/export/exporters.ts";
import { type Access, type Export, ExportError } from "../services/export/inventory.ts";
import { mapTexts } from "../services/export/objects.ts";
import { Stack, withPseudoParameters } from "../services/export/stack.ts";

const MOST_RESOURCES = 500;
const MOST_BYTES = 1_000_000;

export async function toCloudFormation(access: Access): Promise<Export> {
  const stack = new Stack(access);
  const { inventory, resources, outputs, externalIds } = stack;
  for (const exporter of await loadExporters()) exporter.cloudFormation?.(stack);
  inventory.close("CloudFormation");

  const parameters = externalIds.inputs.map(({ name, description }) => [
    name,
    { Type: "String", NoEcho: true, Description: description },
  ]);
  const template = {
    AWSTemplateFormatVersion: "2010-09-09",
    Parameters: parameters.length > 0 ? Object.fromEntries(parameters) : undefined,
    Resources: resources,
    Outputs: Object.keys(outputs).length > 0 ? outputs : undefined,
  };
  // The round trip drops what is undefined, and leaves no shared object for YAML to write as an alias.
  const plain: Json = JSON.parse(JSON.stringify(template));
  const text = dump(mapTexts(plain, withPseudoParameters), { lineWidth: -1 });
  const total = Object.keys(resources).length;
  const regions = unique([...access.entries, ...inventory.owned()].flatMap((scope) => splitPlace(scope).region ?? []));
  checkStackLimits(total, text, regions);

  const notes = [
    ...externalIds.notes(),
    ...regions.filter((region) => !hasSymbol(region)).map((region) => `Deploy the stack in ${code(region)}.`),
    ...stack.notes,
  ];
  return { files: { "template.yaml": text }, resources: total, notes };
}

function checkStackLimits(resources: number, text: string, regions: readonly string[]): void {
  const problems = [
    regions.length > 1 && `A stack is in one region, and this access is in ${listOf(regions.map(code))}.`,
    resources > MOST_RESOURCES && `A stack holds ${MOST_RESOURCES} resources, and this would have ${resources}.`,
    Buffer.byteLength(text) > MOST_BYTES && "A template may be 1 MB, and this would be larger.",
  ].filter((problem) => problem !== false);
  if (problems.length > 0) throw new ExportError(problems.map((problem) => `${problem} Export it in parts.`));
}
