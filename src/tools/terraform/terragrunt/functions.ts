import { posix } from "node:path";
import { UNKNOWN_ACCOUNT } from "../../../core/places.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { attempt } from "../../../hcl/errors.ts";
import { evaluate } from "../../../hcl/evaluate.ts";
import {
  anything,
  type Builtin,
  fail,
  fixed,
  type Site,
  text,
  undecided,
  variadic,
} from "../../../hcl/functions/builtin.ts";
import { FUNCTIONS } from "../../../hcl/functions/index.ts";
import { fromJson, toJson } from "../../../hcl/json.ts";
import { derive } from "../../../hcl/unknown.ts";
import { list, type Value } from "../../../hcl/value.ts";
import { foldersOf } from "../../../source/file-lists.ts";
import { CHECKOUT, pathInTree } from "../evaluation/files.ts";
import type { TerragruntConfig } from "./config.ts";

const COMMANDS_WITH_VARIABLES = ["apply", "console", "destroy", "import", "plan", "push", "refresh"];

/** A function that neither this nor Terraform has gives a symbol. */
export function terragruntFunctions(config: TerragruntConfig): ReadonlyMap<string, Builtin> {
  const { run } = config;
  const { snapshot, settings, root, id } = run.spec;
  const absolute = (path: string) => posix.join(CHECKOUT, path);
  const relative = (from: string, to: string) => posix.relative(absolute(from), absolute(to)) || ".";
  const constant = (compute: () => Value) => fixed([], compute);

  /** Of the included file: this one, or the one that the label picks. */
  const ofParent = (compute: (parent: string) => string) =>
    variadic([], text, (_, [label]) => {
      const { includes, subject } = config;
      const include = includes.length === 1 ? includes[0] : includes.find((each) => each.label === label);
      if (includes.length > 0 && !include) fail("Name one `include`");
      return compute(posix.dirname((subject === config && include ? include.config() : config).path));
    });

  /** With an unknown path, an edit of any file that fits gives a new symbol. */
  const unknownFile = (name: string, path: Value, { scope }: Site) => {
    const written = typeof path === "string" ? path : undecided();
    const full = written.startsWith("/") ? written : `${absolute(config.folder)}/${written}`;
    return derive(name, [path, scope.files?.fingerprint(full)]);
  };

  const findInParents = (name: string) => {
    for (let folder = config.folder; folder !== "."; ) {
      folder = posix.dirname(folder);
      const path = pathInTree(folder, name);
      run.inputs.add(path);
      if (snapshot.files.has(path) || foldersOf(snapshot).has(path)) return absolute(path);
    }
    return undefined;
  };

  return new Map(
    Object.entries({
      get_terragrunt_dir: constant(() => absolute(config.folder)),
      get_original_terragrunt_dir: constant(() => absolute(root)),
      get_repo_root: constant(() => CHECKOUT),
      get_path_from_repo_root: constant(() => config.folder),
      get_path_to_repo_root: constant(() => relative(config.folder, ".")),
      get_parent_terragrunt_dir: ofParent(absolute),
      path_relative_to_include: ofParent((parent) => relative(parent, config.folder)),
      path_relative_from_include: ofParent((parent) => relative(config.folder, parent)),
      get_terraform_commands_that_need_vars: constant(() => list(COMMANDS_WITH_VARIABLES)),
      get_aws_account_id: constant(() => settings.account ?? UNKNOWN_ACCOUNT),
      mark_as_read: fixed([anything], ([path]) => path),
      find_in_parent_folders: variadic(
        [],
        text,
        (_, [name = "terragrunt.hcl", fallback]) =>
          findInParents(name) ?? fallback ?? fail("No folder above has that file"),
      ),
      read_terragrunt_config: variadic([anything], anything, ([written], [fallback], site) => {
        if (hasSymbol(toJson(written))) return unknownFile("read_terragrunt_config", written, site);
        const path = config.locate(written, "The path");
        run.inputs.add(path);
        return snapshot.files.has(path) || fallback === undefined ? config.read(path).value() : fallback;
      }),
      read_tfvars_file: fixed([anything], ([written], site) => {
        if (hasSymbol(toJson(written))) return unknownFile("read_tfvars_file", written, site);
        const path = config.locate(written, "The path");
        run.inputs.add(path);
        const { body, fault } = run.require(run.spec.moduleCache.parsed(snapshot, path, "values"));
        if (fault) fail(fault.reason);
        const scope = { ...site.scope, resolve: () => undefined };
        const values = body.attributes.map(({ name, expression }) => [name, evaluate(expression, scope)] as const);
        const encoded = fromJson(Object.fromEntries(values.map(([name, value]) => [name, toJson(value)])));
        return FUNCTIONS.get("jsonencode")?.run([encoded], site) ?? null;
      }),
      sops_decrypt_file: fixed([anything], ([path], site) => unknownFile("sops_decrypt_file", path, site)),
      get_env: variadic([text], anything, ([name], fallback) => {
        const given = settings.values?.[`env.${name}`];
        return given === undefined ? symbol(`env.${name}`, [id, fallback.map(toJson)]) : String(given ?? "");
      }),
      run_cmd: variadic([], anything, (_, args) => {
        for (const word of args.flatMap((arg) => (typeof arg === "string" ? arg.split(/\s+/) : []))) {
          const path = attempt(() => pathInTree(config.folder, word));
          if (path && snapshot.files.has(path)) run.scripts.add(path);
        }
        return symbol("run_cmd", [id, args.map(toJson)]);
      }),
      // What the checkout's own folder is called is not known.
      basename: fixed([anything], ([path], site) =>
        path === CHECKOUT ? symbol("repository") : (FUNCTIONS.get("basename")?.run([path], site) ?? null),
      ),
    }),
  );
}
