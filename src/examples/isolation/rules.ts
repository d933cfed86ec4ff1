/** Asks each service how it is isolated. A service that is not run in sandboxes gets the strictest answer. */
import { type Entry, objectKey, type Scope, type Slot } from "../../core/entry.ts";
import { GOOGLE } from "../../core/places.ts";
import { code } from "../../core/text.ts";
import { describe } from "../../services/entries.ts";
import { bucketEntry, bucketObject } from "../../services/google/model.ts";
import { SERVICES, serviceOf } from "../../services/index.ts";
import { KIND_NOT_CREATED, type RunObjects, type SandboxRules, type SandboxType } from "../../services/sandbox.ts";
import type { Inventory } from "../../store/examples.ts";
import type { Sandbox } from "../sandbox.ts";

export type Owned = Pick<Inventory, "objects" | "scaffolds">;

const NOT_RUN: SandboxRules = {
  types: {},
  whySkipped: () => KIND_NOT_CREATED,
  foreignTarget: ({ on = "", ...scope }) => describe({ ...scope, on }).object,
  outsiders: () => [],
  recordedAs: () => undefined,
};

export function sandboxRulesOf(scope: Scope): SandboxRules {
  const { sandbox } = serviceOf(scope);
  return sandbox === "not run" ? NOT_RUN : sandbox;
}

/** Each service's types, in the order of deletion. */
export const SANDBOX_TYPES: ReadonlyMap<string, SandboxType> = new Map(
  SERVICES.flatMap(({ sandbox }) => (sandbox === "not run" ? [] : Object.entries(sandbox.types))),
);

export function bucketSlots({ scaffolds }: Pick<Owned, "scaffolds">): Slot[] {
  return scaffolds.flatMap(({ type, name }) => (type === "bucket" ? [bucketEntry(bucketObject(name))] : []));
}

function runObjects(owned: Owned): RunObjects {
  const keys = new Set([...owned.objects, ...bucketSlots(owned)].map(objectKey));
  return { ...owned, has: (slot) => keys.has(objectKey(slot)) };
}

/** Gives a function that names what a write to a scope would change besides these objects, if anything. */
export function foreignTargetFinder(owned: Owned): (scope: Scope) => string | undefined {
  const run = runObjects(owned);
  return (scope) => sandboxRulesOf(scope).foreignTarget(scope, run);
}

/** How an entry lets in anyone from outside the sandbox, unless the operator allows that. Each completes "RESOURCE …". */
export function exposuresOf(entry: Entry, sandbox: Sandbox, owned: Owned): string[] {
  if ((entry.place === GOOGLE ? sandbox.google : sandbox.aws)?.sandbox.allowPublic) return [];
  const { object } = describe(entry);
  return sandboxRulesOf(entry)
    .outsiders(entry, runObjects(owned), sandbox.google?.project ?? "")
    .map(({ principal, isPublic }) =>
      isPublic
        ? `makes ${object} public (${code(principal)})`
        : `opens ${object} to ${code(principal)}, which is outside the sandbox`,
    );
}
