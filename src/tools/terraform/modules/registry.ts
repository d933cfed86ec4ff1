import { UserError } from "../../../core/errors.ts";
import { asList, isObject, type JsonObject } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { newestMatch } from "../versions.ts";
import type { Download } from "./http.ts";
import type { RegistrySource } from "./source.ts";

/** Asks a registry, by the module registry protocol, for the source of the newest version that fits. */
export async function locateInRegistry(
  source: RegistrySource,
  constraint: string | undefined,
  host: string,
  get: (url: URL) => Promise<Download>,
): Promise<string> {
  const discovery = await get(new URL(`https://${host}/.well-known/terraform.json`));
  const service = jsonOf(discovery)["modules.v1"];
  if (typeof service !== "string") throw new UserError(`${code(host)} is not a module registry`);
  const module = new URL(`${service.replace(/\/?$/, "/")}${source.name}/`, discovery.url);

  const versions = asList(jsonOf(await get(new URL("versions", module))).modules)
    .flatMap((entry) => (isObject(entry) ? asList(entry.versions) : []))
    .flatMap((entry) => (isObject(entry) && typeof entry.version === "string" ? [entry.version] : []));
  const version = newestMatch(versions, constraint);
  if (!version) throw new UserError(`the registry has no version that fits ${code(constraint ?? "any")}`);

  const answer = await get(new URL(`${version}/download`, module));
  const location = answer.headers.get("x-terraform-get") ?? jsonOf(answer).location;
  if (typeof location !== "string") throw new UserError(`${code(host)} did not say where the module is`);
  return location;
}

function jsonOf({ url, body }: Download): JsonObject {
  try {
    const value: unknown = JSON.parse(body.toString());
    return isObject(value) ? value : {};
  } catch {
    throw new UserError(`${code(url.host)} did not answer with JSON`);
  }
}
