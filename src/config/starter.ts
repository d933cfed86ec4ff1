import { unique } from "../core/collections.ts";
import { oneLine } from "../core/text.ts";
import type { Layout } from "./discover.ts";

/** A repository config that changes nothing but how the projects found are read, with the next steps as comments. */
export function starterConfig(layouts: readonly Layout[]): string {
  const configured = layouts.filter(({ environments }) => environments.length > 0);
  const environments = unique(configured.flatMap((layout) => layout.environments)).sort();
  const plain = layouts.filter((layout) => !configured.includes(layout)).map(({ root }) => root);
  const blocks = [
    ["# Latchkey reads this file from the default branch only.", "version: 1"],
    [
      "# review: only comment. cleanup: also remove what Terraform or Crossplane lost track of.",
      "# manage: Latchkey alone applies the manifests.",
      "mode: review",
    ],
    environments.length === 0
      ? ["# Where the manifests are applied, and by whom. Without actors, lockouts are not checked.", ...binding("")]
      : [
          "# Inferred from the repository, so check them. Say where each is applied, and by whom:",
          "# without actors, lockouts are not checked.",
          "environments:",
          ...environments.flatMap((name) => [`  ${quote(name)}:`, ...binding("    ")]),
        ],
    configured.length === 0 ? [] : ["projects:", ...configured.flatMap(projectLines)],
    plain.length === 0
      ? []
      : ["# These projects need no entry:", ...unique(plain).map((root) => `#   ${oneLine(root)}`)],
    ["# Folders that hold no project of yours.", '# ignore: ["**/examples"]'],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n")}\n`;
}

function binding(indent: string): string[] {
  return [
    `${indent}# account: "123456789012"`,
    `${indent}actors: [] # such as arn:aws:iam::123456789012:role/deployer`,
  ];
}

function projectLines({ root, environments, varFiles, workspace }: Layout): string[] {
  return [
    `  - path: ${quote(root)}`,
    `    environments: [${environments.map(quote).join(", ")}]`,
    `    varFiles: [${varFiles.map(quote).join(", ")}]`,
    ...(workspace ? [`    workspace: ${quote(workspace)}`] : []),
  ];
}

/** A JSON string is a YAML string. */
function quote(text: string): string {
  return /^[a-z][\w/-]*$/i.test(text) && !/^(true|false|null)$/i.test(text) ? text : JSON.stringify(text);
}
