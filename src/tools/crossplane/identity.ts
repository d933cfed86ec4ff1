import { symbol } from "../../core/symbol.ts";
import { formatArn } from "../../policy/arn.ts";
import { addressOf, annotationOf, EXTERNAL_NAME, type KubeObject, kindOf, nameOf } from "../kubernetes/objects.ts";
import { textAt } from "../kubernetes/tree.ts";
import type { Placed } from "./catalog.ts";
import { managedType } from "./kinds.ts";
import { textWithSymbols } from "./placeholders.ts";
import { connectionOf, type Surroundings } from "./providers.ts";

const CLOUD_MAKES_ID = /^(kms\.aws\..*\/Key|.*\/OpenIDConnectProvider)$/;

/** The name as written, placeholders and all. */
export function writtenExternalName(object: KubeObject): string {
  const { value } = object;
  const annotated = annotationOf(value, EXTERNAL_NAME);
  if (annotated) return annotated;
  const address = addressOf(object);
  const label = address
    .slice(address.lastIndexOf("/") + 1)
    .replace("*", "")
    .replaceAll("#", ".");
  const generated = symbol(label, address, "generated");
  if (CLOUD_MAKES_ID.test(managedType(value)?.type ?? "")) return generated;
  return nameOf(value) || (textAt(value, "metadata", "generateName") ?? "") + generated;
}

export function externalNameOf({ object }: Placed): string {
  return textWithSymbols(writtenExternalName(object), object, "externalName");
}

export function fieldOf({ object }: Placed, field: string): string | undefined {
  const text =
    textAt(object.value, "spec", "forProvider", field) ?? textAt(object.value, "spec", "initProvider", field);
  return text && textWithSymbols(text, object, field);
}

/** The ARN of a role, user or policy. */
export function iamArnOf(placed: Placed, surroundings: Surroundings): string {
  const externalName = externalNameOf(placed);
  if (externalName.startsWith("arn:")) return externalName;
  const { partition, account } = connectionOf(placed, surroundings).destination;
  const type = managedType(placed.object.value);
  // Only the community provider's Policy has a name field.
  const name = fieldOf(placed, "name") ?? externalName;
  const resource = `${(type?.kind ?? kindOf(placed.object.value)).toLowerCase()}${fieldOf(placed, "path") ?? "/"}${name}`;
  return formatArn({ partition, service: "iam", region: "", account, resource });
}
