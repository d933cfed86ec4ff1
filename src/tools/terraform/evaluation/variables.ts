import { hashOf, stableJson } from "../../../core/json.ts";
import { symbol } from "../../../core/symbol.ts";
import { named } from "../../../core/symbol-names.ts";
import { code, listOf } from "../../../core/text.ts";
import { convert } from "../../../hcl/convert.ts";
import { attempt, HclError } from "../../../hcl/errors.ts";
import { evaluate } from "../../../hcl/evaluate.ts";
import { fromJson, toJson } from "../../../hcl/json.ts";
import { memberOf, UNDECIDED, unknownMember } from "../../../hcl/lookup.ts";
import { asBool } from "../../../hcl/primitives.ts";
import { references, staticPath } from "../../../hcl/references.ts";
import type { Scope } from "../../../hcl/scope.ts";
import { markSecret } from "../../../hcl/secrets.ts";
import { parseExpression } from "../../../hcl/syntax/parse.ts";
import { parseType } from "../../../hcl/types.ts";
import { isUnknown } from "../../../hcl/unknown.ts";
import { isMapping, type Value } from "../../../hcl/value.ts";
import { type Argument, allArguments, blockIn, type ConfigBlock, literalText } from "../config/block.ts";
import type { ModuleConfig } from "../config/module.ts";
import type { ModuleInstance } from "./module.ts";
import { plannedValue } from "./planned-values.ts";
import { ANY_BLOCK, type Run } from "./run.ts";
import type { Note } from "./trace.ts";

const WORKSPACE = "terraform.workspace";

/** The end of a message: why the variable defaults may be wrong, and how to give the real values. */
export function untrustedDefaults({ root: { missing } }: ModuleInstance): string {
  const remedy =
    missing.length > 0
      ? `since ${listOf(missing.map(code), 3)} must be set somewhere unseen. Give the project its ${code("varFiles")} or ${code("variables")}`
      : `since the workspace is not known. Give the project its ${code("workspace")}`;
  return `with the variables' defaults, which may not be the real values, ${remedy} in the config`;
}

/** The root's variables that have neither a default nor a value. */
export function missingVariables({ variables }: ModuleConfig, run: Run): string[] {
  const { rawVariables, settings, planned } = run.spec;
  const inputs = run.unit?.config.inputs();
  const isGiven = (name: string) =>
    Object.hasOwn(rawVariables, name) ||
    Object.hasOwn(settings.variables, name) ||
    run.fileVariables.has(name) ||
    Object.hasOwn({ ...planned?.variables, ...planned?.overriding }, name) ||
    isUnknown(inputs) ||
    (isMapping(inputs) && inputs.members.has(name));
  return [...variables]
    .filter(([name, configBlock]) => !configBlock.arguments.has("default") && !isGiven(name))
    .map(([name]) => name);
}

/** Defaults are not trusted when a required variable has no value: whatever sets that one may set the others too. */
export function restsOnDefaults(module: ModuleInstance, notes: readonly Note[]): boolean {
  return notes.some(
    (note) => note.kind === "default" && (module.root.missing.length > 0 || note.variable === WORKSPACE),
  );
}

/** A root that has a backend and reads `terraform.workspace` has several workspaces, so `default` is not assumed. */
export function workspaceOf({ run, root: { backend } }: ModuleInstance): string {
  const named =
    run.spec.settings.workspace ??
    (backend?.type === "cloud"
      ? literalText(blockIn(backend, "workspaces")?.arguments.get("name")?.expression)
      : undefined);
  if (named !== undefined) return named;
  if (backend) return symbol(WORKSPACE, run.spec.id);
  run.distrustsDefaults = true;
  run.tracer.note({ kind: "default", variable: WORKSPACE });
  return "default";
}

export function variableValue(module: ModuleInstance, name: string, configBlock: ConfigBlock): Value {
  const { run, caller } = module;
  const constant = (key: string) => {
    const argument = configBlock.arguments.get(key);
    return argument && evaluate(argument.expression, constantScope(run, argument.file));
  };
  const type = configBlock.arguments.get("type");
  const passed = caller?.configBlock.arguments.get(name);
  let value = caller ? passed && caller.context.evaluate(passed) : rootValue(run, name, type);
  if (value === undefined || (value === null && constant("nullable") === false)) {
    value = constant("default");
    if (value !== undefined && !caller) run.tracer.note({ kind: "default", variable: name });
  }
  if (value === undefined && caller) throw new HclError(`The module's required variable ${code(name)} is not set`);
  if (value === undefined) return unknownVariable(run, name);
  if (type) value = convert(value, parseType(type.expression, constantScope(run, type.file)));
  return markedIfSensitive(module, configBlock, value);
}

/** Two roots that both have a `var.name` do not mean the same by it. */
function unknownVariable(run: Run, name: string): string {
  return named(symbol(`var.${name}`, run.spec.id), { name: `var.${name}`, inline: name });
}

/**
 * A variable that a root uses and does not declare. If base does so too it has been applied that way, so a pipeline adds
 * the declaration. It is therefore listed only when it is first used, or when its value is edited. That value stays
 * unknown, since the declaration may convert it or mark it sensitive.
 */
export function undeclaredValue(root: ModuleInstance, name: string): Value {
  const { run, config } = root;
  run.noteImpure(ANY_BLOCK);
  const blocks = [config.resources, config.calls, config.outputs, config.providers].flatMap((all) => [...all.values()]);
  const use = [...config.locals.values(), ...blocks.flatMap(allArguments)].find(({ expression }) =>
    references(expression).some(({ path }) => path[0] === "var" && path[1] === name),
  );
  const reason = `${code(`var.${name}`)} is not declared`;
  if (!use) throw new HclError(reason);
  const given = toJson(rootValue(run, name, undefined) ?? null);
  const unreadInput = {
    ...root.position(use),
    id: `undeclared var.${name}`,
    fingerprint: hashOf(given),
    // With a value, head may declare it and drop that value, and the symbol would be the same on both sides.
    isSafeToRemove: given === null,
    cause: "unreadable" as const,
    reason,
  };
  run.tracer.note({ kind: "unread", unreadInput });
  return unknownVariable(run, name);
}

/** `configBlock` is the `variable` or `output` block that has this value. */
export function markedIfSensitive(module: ModuleInstance, configBlock: ConfigBlock, value: Value): Value {
  if (!isSensitive(module, configBlock)) return value;
  module.run.noteImpure(
    module.addressOf(`${configBlock.type === "output" ? "output" : "var"}.${configBlock.labels[0]}`),
  );
  markSecret(value, module.run.secrets);
  return module.run.onSensitive(value);
}

function isSensitive({ run }: ModuleInstance, { arguments: given }: ConfigBlock): boolean {
  return ["sensitive", "ephemeral"].some((key) => {
    const argument = given.get(key);
    return argument && asBool(evaluate(argument.expression, constantScope(run, argument.file)));
  });
}

/** What the root's variable is set to, before its default and its type apply. */
export function rootValue(run: Run, name: string, type: Argument | undefined): Value | undefined {
  const { rawVariables, settings, planned } = run.spec;
  if (Object.hasOwn(rawVariables, name)) {
    const text = rawVariables[name] ?? "";
    return takesText(type) ? text : evaluate(parseExpression(text), givenScope(run, "--var"));
  }
  if (planned && Object.hasOwn(planned.overriding, name)) return plannedValue(run, planned.overriding[name] ?? null);
  if (Object.hasOwn(settings.variables, name)) return fromJson(settings.variables[name] ?? null);
  const argument = run.fileVariables.get(name);
  if (argument) return evaluate(argument.expression, givenScope(run, argument.file));

  // Terragrunt passes its inputs in the environment, as JSON, which a variable with no type keeps as text.
  const input = inputOf(run, name);
  if (input === undefined && planned && Object.hasOwn(planned.variables, name))
    return plannedValue(run, planned.variables[name] ?? null);
  if (input === undefined || input === null || isUnknown(input)) return input;
  if (typeof input !== "string") return type ? input : stableJson(toJson(input));
  return takesText(type)
    ? input
    : (attempt(() => evaluate(parseExpression(input), givenScope(run, "inputs"))) ?? input);
}

function takesText(type: Argument | undefined): boolean {
  return !type || ["string", "number", "bool"].includes(String(staticPath(type.expression)?.[0]));
}

function inputOf(run: Run, name: string): Value | undefined {
  const inputs = run.unit?.config.inputs();
  if (!isMapping(inputs)) return undefined;
  const scope = constantScope(run, "inputs");
  const input = memberOf(inputs, name, scope);
  return input === UNDECIDED ? unknownMember(inputs, name, scope) : input;
}

export function isFailingInput(run: Run, name: string): boolean {
  return attempt(() => [toJson(inputOf(run, name) ?? null)]) === undefined;
}

/** A name in a given value is nearly always text that lacks its quotes. It may be a secret, so it is not repeated. */
function givenScope(run: Run, file: string): Scope {
  const resolve = () => {
    throw new HclError(
      "A variable's value cannot refer to anything. Put text in quotes, and write `${` in it as `$${`",
    );
  };
  return { ...constantScope(run, file), resolve };
}

export function constantScope(run: Run, file: string): Scope {
  const { budget, secrets, onSensitive } = run;
  return { resolve: () => undefined, budget, secrets, onSensitive, onImpure: () => run.noteImpure(ANY_BLOCK), file };
}
