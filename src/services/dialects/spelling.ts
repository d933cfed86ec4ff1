import type { ResourceType } from "../../core/resource-type.ts";

export function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** Reads a Terraform row's fields under their Crossplane names: camel case, but for those in `renamed`. */
export function spelled(
  renamed: Readonly<Record<string, string>> = {},
): Required<Pick<ResourceType, "spelling" | "nestedSpelling">> {
  return { spelling: (field) => renamed[field] ?? camelCase(field), nestedSpelling: camelCase };
}

export const BY_EXTERNAL_NAME = { name: "externalName" };
