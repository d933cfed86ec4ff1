/** What Terraform code can read besides code and variable files, as far as its syntax shows. */
import { FUNCTIONS } from "../../../hcl/functions/index.ts";
import { nodesIn, staticPath } from "../../../hcl/references.ts";
import type { Expression, ExpressionOf } from "../../../hcl/syntax/tree.ts";
import { allArguments, type ConfigBlock, literalText } from "./block.ts";

/** A file whose path is written out. */
export interface NamedFile {
  /** From the module's own folder if `inModule`, and else from the root's. */
  readonly path: string;
  readonly inModule: boolean;
  /** The function that it is given to. */
  readonly by: string;
}

/** `state` is another root's outputs. `anything` is a file whose path only evaluation gives. */
export type OutsideRead = NamedFile | "state" | "anything";

/** By data source, the attribute that holds the outputs. The `values` of `tfe_outputs` are sensitive, and stay unknown. */
export const STATE_OUTPUTS = new Map([
  ["terraform_remote_state", "outputs"],
  ["tfe_outputs", "nonsensitive_values"],
]);

const FILE_FUNCTIONS = [...FUNCTIONS.keys()].filter((name) => /^(file|template)/.test(name));
/** A template may itself call a file function. */
const READ_ANYTHING = ["fileset", "templatestring", "local_file", "template_file"];
/** An edit of the file that an object is uploaded from resets the ACL that these give it. */
const OBJECT_ACLS = ["google_storage_object_acl", "google_storage_object_access_control"];

/** Finds all text that has an outside read, and some more. A comment may stand between a function's name and its arguments. */
export const MAY_READ_OUTSIDE = new RegExp(
  String.raw`\b(?:${FILE_FUNCTIONS.join("|")})\s*(?:\(|/[/*]|#)|local_file|template_file|${[...OBJECT_ACLS, ...STATE_OUTPUTS.keys()].join("|")}`,
);

export function outsideReadsOf(configBlock: ConfigBlock): OutsideRead[] {
  const type = configBlock.type === "data" ? (configBlock.labels[0] ?? "") : "";
  if (READ_ANYTHING.includes(type) || OBJECT_ACLS.includes(configBlock.labels[0] ?? "")) return ["anything"];
  const ofCalls = allArguments(configBlock).flatMap(({ expression }) => {
    const nodes = nodesIn(expression);
    const hidesPath = nodes.some((node) => node.kind === "for" && [node.keyName, node.valueName].includes("path"));
    return nodes.flatMap((node) => (node.kind === "call" ? readBy(node, hidesPath) : []));
  });
  return STATE_OUTPUTS.has(type) ? ["state", ...ofCalls] : ofCalls;
}

function readBy({ name, args: [first] }: ExpressionOf<"call">, hidesPath: boolean): OutsideRead[] {
  const by = name.replace(/^core::/, "");
  if (!FILE_FUNCTIONS.includes(by) || !first) return [];
  const named = !hidesPath && !READ_ANYTHING.includes(by) && pathIn(first);
  return [named ? { ...named, by } : "anything"];
}

/** `"a.json"`, `"${path.module}/a.json"` or `"${path.root}/a.json"`. */
function pathIn(expression: Expression): Omit<NamedFile, "by"> | undefined {
  const whole = literalText(expression);
  if (whole !== undefined) return { path: whole, inModule: false };
  const [start, rest, ...more] = expression.kind === "template" ? expression.parts : [];
  const [folder, text] = [start && staticPath(start)?.join("."), literalText(rest)];
  if (more.length > 0 || !text?.startsWith("/") || (folder !== "path.module" && folder !== "path.root"))
    return undefined;
  return { path: `.${text}`, inModule: folder === "path.module" };
}
