import { repositorySchema } from "../../../src/config/repository.ts";
import { mapStrings } from "../../../src/core/json.ts";
import { withLabels } from "../../../src/core/symbol.ts";
import { memorySnapshot } from "../../../src/source/memory.ts";
import { readTerraform } from "../../../src/tools/terraform/read.ts";

export const ACCOUNT = "111122223333";

/** `files` is the text of `main.tf`, or files by path. */
export function readAll(files, { config = {}, ...options } = {}) {
  const snapshot = memorySnapshot(typeof files === "string" ? { "main.tf": files } : files);
  return readTerraform(snapshot, { config: repositorySchema.parse(config), ...options });
}

/** The one project, in a known account and region. */
export async function read(files, options = {}) {
  const overrides = { account: ACCOUNT, region: "eu-west-2", googleProject: "acme", ...options.overrides };
  const parsedProjects = await readAll(files, { ...options, overrides });
  if (parsedProjects.length !== 1) throw new Error(`Found ${parsedProjects.map(({ project }) => project.id)}`);
  return parsedProjects[0];
}

/** A block from its header and its lines. */
export function block(header, ...lines) {
  return `${header} {\n${lines.join("\n")}\n}\n`;
}

export function resource(address, ...lines) {
  return block(`resource "${address.replace(".", '" "')}"`, ...lines);
}

export function data(address, ...lines) {
  return block(`data "${address.replace(".", '" "')}"`, ...lines);
}

export const shown = (value) => mapStrings(value, withLabels);

export const addresses = (parsed) => shown(parsed.resources.map(({ address }) => address));

export const find = (parsed, address) => parsed.resources.find((each) => each.address === address);

/** What an expression gives beside some code, with its symbols whole. */
export async function probe(expression, code = "", options = {}) {
  const files = typeof code === "string" ? { "main.tf": code } : code;
  const parsed = await read({ ...files, "probe.tf": resource("aws_iam_user.probe", `name = ${expression}`) }, options);
  const fault = parsed.unreadInputs.find(({ id }) => /^(error|unreadable)/.test(id));
  if (fault) throw new Error(fault.reason);
  return find(parsed, "aws_iam_user.probe").fields.name;
}

/** Whether the unread inputs of two versions of the code differ, which is when a plan lists them. */
export async function unreadInputsDiffer(base, head, options = {}) {
  const versions = async (files) =>
    (await readAll(files, options)).flatMap(({ unreadInputs }) =>
      unreadInputs.map(({ id, fingerprint }) => `${id} ${fingerprint}`),
    );
  const [before, after] = [await versions(base), await versions(head)];
  if (before.length + after.length === 0) throw new Error("Neither side has an unread input");
  return before.sort().join() !== after.sort().join();
}
