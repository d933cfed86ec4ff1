import { posix } from "node:path";
import { code } from "../../../core/text.ts";
import type { Body } from "../../../hcl/syntax/tree.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { UnreadInput } from "../../project.ts";
import { literalText, shapeOf } from "../config/block.ts";
import { parseFile } from "../config/files.ts";
import { prefixOf } from "../evaluation/run.ts";
import { isLocalSource, mayHoldAccess } from "../modules/source.ts";
import type { StaticAccess } from "./static-access.ts";
import type { UnreadFolderInput } from "./unread-folders.ts";

const UNIT = /(^|\/)terragrunt(\.stack)?\.hcl(\.json)?$/;
const OTHER_TOOL = /(^|\/)\.[^/]*$|\.(pkr|pkrvars|nomad|tftest|tofutest|tfmock|tm)\.hcl$|docker-bake[^/]*$/;
const SHARED_BLOCKS = ["locals", "generate", "terraform", "dependency", "include"];

/** An unread input for each unit whose module may hold access, and for the files that such units may take their inputs from. */
export async function unreadTerragruntFiles(
  snapshot: Snapshot,
  paths: readonly string[],
  access: StaticAccess,
): Promise<UnreadFolderInput[]> {
  const parse = (chosen: readonly string[]) =>
    Promise.all(chosen.map(async (path) => ({ path, body: (await parseFile(snapshot, path)).body })));
  const units = (await parse(paths.filter((path) => UNIT.test(path)))).filter(({ path, body }) =>
    deploysAccess(path, body, access),
  );
  if (units.length === 0) return [];

  const shared = await parse(
    paths.filter((path) => path.endsWith(".hcl") && !UNIT.test(path) && !OTHER_TOOL.test(path)),
  );
  const feeds = (body: Body | undefined) =>
    !body ||
    body.attributes.some(({ name }) => name === "inputs") ||
    body.blocks.some(({ type }) => SHARED_BLOCKS.includes(type));
  // Units commonly decode a YAML or JSON file that `find_in_parent_folders` finds.
  const mentioned = new Set(JSON.stringify([...units, ...shared]).match(/[\w.-]{1,100}\.(ya?ml|json|tftpl|tpl)(?=")/g));
  const data = paths.filter(
    (path) => mentioned.has(posix.basename(path)) && units.some((unit) => isNear(posix.dirname(unit.path), path)),
  );
  const files = [
    ...units,
    ...shared.filter(({ body }) => feeds(body)),
    ...data.map((path) => ({ path, body: undefined })),
  ];
  return files.map(({ path, body }) => ({
    unreadInput: unreadUnit(snapshot, path, body),
    folder: posix.dirname(path),
    input: path,
  }));
}

function unreadUnit(snapshot: Snapshot, path: string, body: Body | undefined): UnreadInput {
  return {
    file: snapshot.realPath(path),
    line: body?.attributes.find(({ name }) => name === "inputs")?.range.line ?? 1,
    id: `terragrunt ${path}`,
    fingerprint: body ? shapeOf(body) : (snapshot.files.get(path) ?? ""),
    cause: "unsupported",
    reason: `Terragrunt is not evaluated, and ${code(path)} may hold or feed access. Review it by hand, or give its module the same inputs under ${code("projects")} in the config`,
  };
}

function isNear(unit: string, path: string): boolean {
  return path.startsWith(prefixOf(unit)) || prefixOf(unit).startsWith(prefixOf(posix.dirname(path)));
}

/** A unit whose source cannot be determined is taken to hold access. */
function deploysAccess(path: string, body: Body | undefined, access: StaticAccess): boolean {
  const terraform = body?.blocks.find(({ type }) => type === "terraform");
  const source = literalText(terraform?.body.attributes.find(({ name }) => name === "source")?.expression);
  if (source === undefined) return true;
  if (isLocalSource(source)) return access.mayBeIn(posix.join(posix.dirname(path), source).replace(/\/$/, ""));
  return mayHoldAccess(source.replace(/^tfr:\/\/\/?/, ""));
}
