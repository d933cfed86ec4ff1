/**
 * Access that is not simulated can be hit by an edit to another block. A file system that is replaced loses its
 * policy. What can hit a resource goes into its fingerprint, so that it is listed although its own lines did not change.
 */

import { hashOf, type Json } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { references } from "../../../hcl/references.ts";
import type { UnreadInput } from "../../project.ts";
import { allArguments, blockIn, type ConfigBlock } from "../config/block.ts";
import type { ModuleInstance } from "../evaluation/module.ts";
import type { ResourceInstance } from "../evaluation/resource.ts";
import { withoutKeys } from "../moves.ts";
import { isNameField } from "../schema/attributes.ts";

/** Provider schemas do not say which edits replace a resource. These are the ones that do and keep its name. */
const REPLACING =
  /^(location|region|project|path|fifo_(queue|topic)|hash_key|range_key|encrypted|kms_key_id|performance_mode|vpc_endpoint_type|vpc_id|role_arn)$/;
/** The last words of a type that puts access on the resource that its first words name. */
const ACCESS_SUFFIX = /_(iam_(member|binding|policy)|access|(resource_)?policy|permission|acl|grant)$/;

const typeOf = ({ labels }: ConfigBlock) => labels[0] ?? "";

/** Empty when nothing in its module can hit it. */
export function outsideEdits(instance: ResourceInstance): Pick<UnreadInput, "surroundings" | "assumption"> {
  const { module } = instance.instanceKey.context;
  const { value: found } = module.run.tracer.collect(() =>
    targetsOf(instance, module).map((target) => ({ replacement: replacementOf(target), fields: target.body.json() })),
  );
  if (found.length === 0) return {};
  const hash = (key: keyof (typeof found)[number]) => hashOf(found.map((each) => hashOf(each[key])).sort());
  const text = `What ${code(withoutKeys(instance.address))} is on is edited, and is taken not to be replaced, which would lose that access.`;
  return { surroundings: hash("replacement"), assumption: { text, whenEdited: hash("fields") } };
}

function instancesOf(module: ModuleInstance, wanted: (name: string, block: ConfigBlock) => boolean) {
  return [...module.config.resources]
    .filter(([name, configBlock]) => configBlock.type === "resource" && wanted(name, configBlock))
    .flatMap(([name, configBlock]) => module.block(name, configBlock).instances());
}

/** The resources that its access is on: those of its own service that it refers to or names. */
function targetsOf(instance: ResourceInstance, module: ModuleInstance): ResourceInstance[] {
  if (!ACCESS_SUFFIX.test(instance.type)) return [];
  const stem = instance.type.replace(ACCESS_SUFFIX, "");
  const paths = allArguments(instance.block.configBlock).flatMap(({ expression }) => references(expression));
  const referred = new Set(paths.map(({ path }) => path.slice(0, 2).join(".")));
  const values = Object.values(instance.body.json());
  const isOfStem = (type: string) => (type === stem || type.startsWith(`${stem}_`)) && !ACCESS_SUFFIX.test(type);
  return instancesOf(module, (_, configBlock) => isOfStem(typeOf(configBlock))).filter((other) => {
    const isOnlyInstance = other.block.instances().length === 1;
    const isReferred = isOnlyInstance && referred.has(other.block.configBlock.labels.join("."));
    return isReferred || namesOf(other).some((name) => values.some((value) => isNamedBy(value, name)));
  });
}

/** Changes when Terraform would destroy the resource and make it again. */
function replacementOf(target: ResourceInstance): Json {
  const { context } = target.instanceKey;
  const { module } = context;
  const triggers = blockIn(target.block.configBlock, "lifecycle")?.arguments.get("replace_triggered_by");
  const paths = triggers ? references(triggers.expression) : [];
  const triggering = new Set(paths.map(({ path }) => path.slice(0, 2).join(".")));
  return [
    withoutKeys(module.run.stableAddress(target.address)),
    target.body.json(target.body.names().filter((name) => REPLACING.test(name))),
    instancesOf(module, (name) => triggering.has(name)).map((trigger) => trigger.body.json()),
  ];
}

function namesOf({ type, body }: ResourceInstance): string[] {
  const names = body.json(body.names().filter((name) => isNameField(type, name)));
  return Object.values(names).filter((name) => typeof name === "string");
}

/** By itself, or as the end of an ARN or a path. */
function isNamedBy(value: Json, name: string): boolean {
  return typeof value === "string" && value.endsWith(name) && /(^|[:/])$/.test(value.slice(0, -name.length));
}
