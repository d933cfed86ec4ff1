import { groupBy } from "../core/collections.ts";
import { code, listOf } from "../core/text.ts";
import { type Block, Expression, hclText, lookUpBlocks } from "../hcl/write.ts";
import { terraformModule } from "../services/export/exporters.ts";
import type { Access, Export } from "../services/export/inventory.ts";

/** `aws_iam_role` goes in `iam.tf`, and all of Google in `google.tf`. */
function fileOf({ labels: [type = ""] = [] }: Block): string {
  const [provider, service] = type.split("_");
  return `${provider === "aws" ? service : provider}.tf`;
}

/** There is no `provider` or `terraform` block, so that the files can join a root that has its own. */
export async function toTerraform(access: Access): Promise<Export> {
  const { resources, imports, outputs, dataSources, unimportable, externalIds } = await terraformModule(access);
  const texts = [...groupBy(resources, fileOf)].map(([file, blocks]) => [file, hclText(blocks)] as const);
  const data = lookUpBlocks([...resources, ...imports, ...dataSources.values()]);
  const others = Object.entries({
    "data.tf": [...data, ...dataSources.values()],
    "imports.tf": imports,
    "outputs.tf": outputs,
    "variables.tf": externalIds.inputs.map(
      ({ name, description }): Block => ({
        type: "variable",
        labels: [name],
        attributes: { description, type: new Expression("string"), sensitive: true },
      }),
    ),
  }).flatMap(([file, blocks]) => (blocks.length > 0 ? [[file, hclText(blocks)] as const] : []));
  const types = listOf([...unimportable].map(code));
  return {
    files: Object.fromEntries([...texts, ...others]),
    resources: resources.length,
    notes: [
      ...(types ? [`The providers cannot import ${types}. The first apply writes that access again.`] : []),
      ...externalIds.notes(),
    ],
  };
}
