/** Finds access in the blocks that no list marks as holding any: inert types, unlisted types, and a root's outputs. */

import { memoize, unique } from "../../../core/collections.ts";
import { hashOf, type Json } from "../../../core/json.ts";
import { hasSymbol, isSymbol } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import { unlessFailing } from "../../../hcl/errors.ts";
import type { Expression } from "../../../hcl/syntax/tree.ts";
import { type Term, termsIn } from "../../../policy/terms.ts";
import { resourceSchema } from "../../../services/resource-types.ts";
import { classOf } from "../../../services/unsupported-types.ts";
import { newWorkloadAssumption, type UnreadInput } from "../../project.ts";
import { accessPartOf } from "../../unread/access-part.ts";
import { allArguments, blockType, type ConfigBlock } from "../config/block.ts";
import type { ModuleInstance } from "../evaluation/module.ts";
import type { ResourceBlock, ResourceInstance } from "../evaluation/resource.ts";
import { withoutKeys } from "../moves.ts";
import { knownFields } from "../schema/access-types.ts";
import { unreadInputAt, unreadInputId } from "./unread-inputs.ts";

/** The fields that name the identity that a workload runs as, and so whose access it has. */
const RUNS_AS = /(^|_)(role|role_arn|iam_instance_profile|service_account|service_account_email)$/;

/** The ARN of something that receives data, with its account written out. */
const RECEIVER = /^arn:[^:]+:(?:sqs|sns|events|kinesis|firehose|logs|lambda):[^:]*:(\d{12}):(?!layer:)/;

export function otherInputs(block: ResourceBlock): UnreadInput[] {
  return block.configBlock.type === "resource" ? [...suspectInputs(block), ...uploadInputs(block)] : [];
}

function uploadInputs(block: ResourceBlock): UnreadInput[] {
  const { upload } = resourceSchema(block.configBlock.labels[0] ?? "");
  if (!upload) return [];
  const { module } = block.context;
  // The blocks that put access on it are not among those that it refers to.
  module.run.noteImpure(block.address);
  const objects = [...module.config.resources]
    .filter(([, { type, labels }]) => type === "resource" && upload.types.includes(labels[0] ?? ""))
    .flatMap(([name, configBlock]) => module.block(name, configBlock).instances())
    .map((instance) => instance.text("object"));
  if (objects.length === 0) return [];
  return block
    .instances()
    .filter((instance) => objects.includes(instance.text("name")))
    .map((instance) => {
      const source = instance.text(upload.file);
      const content = source && !isSymbol(source) && unlessFailing(() => module.files.fingerprint(source));
      const fingerprint = hashOf([instance.body.json(upload.fields), content]);
      const reason = `${code(withoutKeys(instance.address))} is uploaded again, which resets the ACL that another block gives it. Check that the ACL is written again`;
      return {
        ...unreadInputAt(instance, "uploads"),
        fingerprint,
        onlyEdits: fingerprint,
        values: null,
        cause: "unsupported",
        reason,
      };
    });
}

function suspectInputs(block: ResourceBlock): UnreadInput[] {
  const { configBlock } = block;
  const isListed = classOf(configBlock.labels[0] ?? "") !== "unlisted";
  const { spelled, identities, receivers } = suspectFields(configBlock);
  const provisioners = configBlock.blocks.filter(({ type }) => type === "provisioner").flatMap(allArguments);
  if (isListed && [spelled, identities, receivers, provisioners].every(({ length }) => length === 0)) return [];
  return block.instances().flatMap((instance) => {
    const commands = provisioners.map((argument) => instance.instanceKey.context.content(argument));
    const values = { ...instance.body.json(isListed ? spelled : undefined), commands };
    return [
      ...heldInput(instance, values),
      ...(isListed ? runsAsInput(instance, identities) : []),
      ...sendsInput(instance, receivers),
    ];
  });
}

function heldInput(instance: ResourceInstance, values: Record<string, Json>): UnreadInput[] {
  const part = accessPartOf(values);
  // Nearly every resource names the ARN of some other.
  if (!part || !(part.kinds.has("right") || part.kinds.has("principal"))) return [];
  const reason = `${code(withoutKeys(instance.address))} holds what looks like access, and ${code(instance.type)} is not simulated. Review it by hand`;
  return [
    {
      ...unreadInputAt(instance, "holds"),
      fingerprint: hashOf([part.fingerprint, instance.instanceKey.multiplicity]),
      values: { resource: instance.type, ...values },
      cause: "unsupported",
      reason,
    },
  ];
}

/** A subscription or an event target grants nothing, and still sends data out of the account. */
function sendsInput(instance: ResourceInstance, fields: readonly string[]): UnreadInput[] {
  if (fields.length === 0) return [];
  const account = instance.place("account");
  const outside = termsIn(JSON.stringify(instance.body.json(fields)))
    .map(({ text }) => text)
    .filter((text) => (RECEIVER.exec(text)?.[1] ?? account) !== account);
  if (outside.length === 0) return [];
  if (hasSymbol(account)) return [receiverOfUnknownAccount(instance, outside)];
  const reason = `${code(withoutKeys(instance.address))} names a receiver in another account, and ${code(instance.type)} is not simulated. Review it by hand`;
  const values = outside.toSorted();
  return [{ ...unreadInputAt(instance, "sends"), fingerprint: hashOf(values), values, cause: "unsupported", reason }];
}

/** Most receivers are in the sender's own account, so this is never listed as unchecked. */
function receiverOfUnknownAccount(instance: ResourceInstance, arns: readonly string[]): UnreadInput {
  const fingerprint = hashOf(unique(arns.map((arn) => RECEIVER.exec(arn)?.[1])).sort());
  const text = `The receiver that ${code(withoutKeys(instance.address))} names is taken to be in its own account, which is not known. Name that with ${code("account")} in the config.`;
  return {
    ...unreadInputAt(instance, `sends to ${fingerprint}`),
    fingerprint,
    onlyEdits: fingerprint,
    cause: "unknown",
    reason: text,
    assumption: { text },
  };
}

/** The id that `runsAsInput` would give a block that names no identity. See `ParsedProject.unsetInputs`. */
export function unsetIdentity(module: ModuleInstance, name: string, configBlock: ConfigBlock): string[] {
  if (configBlock.type !== "resource") return [];
  const { identities, spelled } = suspectFields(configBlock);
  return identities.length + spelled.length > 0 ? [] : [unreadInputId(module, module.addressOf(name), "runs as")];
}

/** A role that is renamed is still the same role, so one that the project declares is known by its address. */
function runsAsInput(instance: ResourceInstance, fields: readonly string[]): UnreadInput[] {
  if (fields.length === 0) return [];
  const { run } = instance.instanceKey.context.module;
  const { value: values, notes } = run.tracer.collect(() => instance.body.json(fields));
  const declared = notes.flatMap((note) => (note.kind === "read" ? [run.stableAddress(note.address)] : []));
  const reason = `${code(withoutKeys(instance.address))} gets another ${listOf(fields.map(code))}, and with it other access. Review it by hand`;
  return [
    {
      ...unreadInputAt(instance, "runs as"),
      fingerprint: hashOf(values),
      onlyEdits: hashOf(declared.length > 0 ? declared.sort() : values),
      assumption: { text: newWorkloadAssumption(withoutKeys(instance.address), fields) },
      values,
      cause: "unsupported",
      reason,
    },
  ];
}

/** A pipeline can set the variable whose default leaves a block with no instances, so an edit of its access is listed. */
export function switchedOffInput({ configBlock, address, context: { module } }: ResourceBlock): UnreadInput {
  const terms = allArguments(configBlock).flatMap(({ expression }) => termsSpelledIn(expression));
  const fingerprint = hashOf(terms.toSorted());
  const mayBePrivate = /external.?id|sensitive/i.test(
    JSON.stringify(allArguments(configBlock).map(({ expression }) => expression)),
  );
  return {
    ...module.position(configBlock),
    id: `off ${withoutKeys(module.run.stableAddress(address))}`,
    fingerprint,
    onlyEdits: fingerprint,
    values: mayBePrivate ? null : terms,
    cause: "unknown",
    reason: `${code(withoutKeys(address))} is edited, and has no instances while its variables keep their defaults. Give them their real values in the config or with ${code("--var")}`,
  };
}

/** Another root can read an output, and make a policy of it. */
export function outputInputs(root: ModuleInstance): UnreadInput[] {
  return [...root.config.outputs].flatMap(([name, configBlock]): UnreadInput[] => {
    const argument = configBlock.arguments.get("value");
    const values = argument && root.context(`output.${name}`).content(argument);
    const part = values === undefined ? undefined : accessPartOf(values);
    // The ARN of a policy is only its name, and what is in that policy is simulated.
    if (!part?.kinds.has("right") || part.shown.every((term) => /^arn:(?!.*:aws:policy\/)/.test(term))) return [];
    const reason = `The output ${code(name)} holds what looks like access, and what reads it is not known. Review it by hand`;
    const shown = { values: configBlock.arguments.has("sensitive") ? null : values };
    const about = { id: `output ${name}`, fingerprint: part.fingerprint, ...root.position(configBlock) };
    return [{ ...about, ...shown, cause: "unsupported", reason }];
  });
}

interface SuspectFields {
  /** Those with a right or a principal written out in them. */
  readonly spelled: readonly string[];
  readonly identities: readonly string[];
  /** Those with the ARN of a queue, a stream or the like written out in them. */
  readonly receivers: readonly string[];
}

const spelledTerms = new WeakMap<Expression, Term[]>();

/** The rights and principals that are written out in an expression. */
function termsSpelledIn(expression: Expression): string[] {
  return allTermsIn(expression).flatMap(({ kind, text }) => (kind === "resource" ? [] : [text]));
}

function allTermsIn(expression: Expression): Term[] {
  let found = spelledTerms.get(expression);
  if (!found) {
    const texts: string[] = [];
    JSON.stringify(expression, (key, value: unknown) => {
      if ((key === "value" || key === "text") && typeof value === "string") texts.push(value);
      return key === "range" ? undefined : value;
    });
    found = texts.flatMap(termsIn);
    spelledTerms.set(expression, found);
  }
  return found;
}

/** Inert resources are many, so only these fields of them are evaluated. */
const suspectFields = memoize((configBlock: ConfigBlock): SuspectFields => {
  const known = knownFields(configBlock.labels[0] ?? "");
  const fields = [
    ...[...configBlock.arguments].map(([name, argument]) => ({ name, given: [argument] })),
    ...configBlock.blocks.map((inner) => ({ name: blockType(inner), given: allArguments(inner) })),
  ].filter(
    ({ name }) => !["description", "tags", "labels", "for_each", "count", "provisioner", ...known].includes(name),
  );
  const spelling = (isSuspect: (term: Term) => boolean) =>
    fields
      .filter(({ given }) => given.some(({ expression }) => allTermsIn(expression).some(isSuspect)))
      .map(({ name }) => name);
  const spelled = spelling(({ kind }) => kind !== "resource");
  return {
    spelled,
    receivers: spelling(({ text }) => RECEIVER.test(text)),
    identities: fields.map(({ name }) => name).filter((name) => RUNS_AS.test(name) && !spelled.includes(name)),
  };
});
