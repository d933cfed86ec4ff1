import { dump } from "js-yaml";
import { unique } from "../core/collections.ts";
import { splitObject } from "../core/entry.ts";
import type { Json } from "../core/json.ts";
import { GOOGLE, splitPlace } from "../core/places.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code, count, listOf } from "../core/text.ts";
import { addIam } from "../services/aws/iam/export/cloudformation.ts";
import { addLakeFormation } from "../services/aws/lakeformation/export/cloudformation.ts";
import { settingsPlaces } from "../services/aws/lakeformation/grants.ts";
import { type Access, type Export, ExportError } from "../services/export/inventory.ts";
import { mapTexts } from "../services/export/objects.ts";
import { Stack, withPseudoParameters } from "../services/export/stack.ts";

const MOST_RESOURCES = 500;
const MOST_BYTES = 1_000_000;
const HELD_KINDS = ["attachment", "inline-policy", "membership"] as const;

export function toCloudFormation(access: Access): Export {
  const stack = new Stack(access);
  const { inventory, resources, outputs, externalIds } = stack;
  addIam(stack);
  addLakeFormation(stack);
  for (const entry of inventory.takeAll("s3-policy")) {
    const [, bucket] = splitObject(entry.on);
    stack.add("S3::BucketPolicy", bucket, { Bucket: bucket, PolicyDocument: stack.document(entry) });
  }
  for (const { on = "", ...scope } of inventory.owned().filter(({ place }) => place === GOOGLE)) {
    const isEmpty = !access.entries.some((entry) => entry.on === on);
    if (isEmpty) inventory.refuse({ ...scope, kind: "bucket", on }, "CloudFormation has no way to say this");
  }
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
  checkOneStackHolds(total, text, regions);

  const exclusive = HELD_KINDS.flatMap((kind) => inventory.owned(kind)).length;
  const notes = [
    ...externalIds.notes(),
    ...regions.filter((region) => !hasSymbol(region)).map((region) => `Deploy the stack in ${code(region)}.`),
    ...(settingsPlaces(inventory).length > 0
      ? ["The stack replaces all data lake settings with those that it lists."]
      : []),
    ...(exclusive > 0
      ? [`CloudFormation never removes what it did not add, so ${count(exclusive, "exclusive list")} became additive.`]
      : []),
  ];
  return { files: { "template.yaml": text }, resources: total, notes };
}

function checkOneStackHolds(resources: number, text: string, regions: readonly string[]): void {
  const problems = [
    regions.length > 1 && `A stack is in one region, and this access is in ${listOf(regions.map(code))}.`,
    resources > MOST_RESOURCES && `A stack holds ${MOST_RESOURCES} resources, and this would have ${resources}.`,
    Buffer.byteLength(text) > MOST_BYTES && "A template may be 1 MB, and this would be larger.",
  ].filter((problem) => problem !== false);
  if (problems.length > 0) throw new ExportError(problems.map((problem) => `${problem} Export it in parts.`));
}
