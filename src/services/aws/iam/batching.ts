import { type Entry, isObjectEntry, objectKey } from "../../../core/entry.ts";
import { objectAction } from "../../../core/operation.ts";
import { parsePolicy } from "../../../policy/document.ts";
import { requires } from "../../entries.ts";
import type { Batch, Batching } from "../../live.ts";
import { IAM_KINDS } from "./kinds.ts";
import { objectOfArn, objectSlot } from "./model.ts";

export const iamBatching: Batching = {
  objectParts: ["trust", "policy-document", "boundary", "role-setting", "tag", "audience", "thumbprint"],
  requestKey: ({ entry }) => (entry.kind === "thumbprint" ? objectKey(entry) : undefined),
  // A list of five thumbprints has no room to grow before it shrinks, so its changes always go together.
  mayJoin: () => true,
  reorder: (batches) => boundariesLast(creationsFirst(batches)),
};

const isObjectBatch = ([{ entry }]: Batch) => entry.kind in IAM_KINDS && isObjectEntry(entry);

/** The IAM objects that must exist for the cloud to accept this entry. */
function objectsNamedBy(entry: Entry): string[] {
  const statements = entry.kind === "trust" ? parsePolicy(entry.value).statements : [];
  const trusted = statements.flatMap(({ principals = {} }) => Object.values(principals).flat());
  const named = [...trusted, ...entry.item].flatMap((text) => objectOfArn(text) ?? []);
  return [...requires(entry), ...named.map(({ account, on }) => objectSlot(account, on))].map(objectKey);
}

/** A creation takes its parts along, so it can need an object that the plan creates later. */
function creationsFirst(batches: readonly Batch[]): Batch[] {
  const byObject = new Map(batches.filter(isObjectBatch).map((batch) => [objectAction(batch[0]), batch]));
  const ordered: Batch[] = [];
  const seen = new Set<Batch>();
  function visit(batch: Batch | undefined): void {
    if (!batch || seen.has(batch)) return;
    seen.add(batch);
    const grants = batch.filter(({ action }) => action === "put");
    for (const key of grants.flatMap(({ entry }) => objectsNamedBy(entry))) {
      // What is deleted and made again stays behind its deletion.
      if (!byObject.has(`remove ${key}`)) visit(byObject.get(`put ${key}`));
    }
    ordered.push(batch);
  }
  batches.forEach(visit);
  return ordered;
}

/** A boundary goes only when its role or user does, so the policy behind it has to wait for that. */
function boundariesLast(batches: readonly Batch[]): Batch[] {
  const freedAt = new Map<string, number>();
  batches.forEach((batch, index) => {
    const boundaries = batch.filter(({ action, entry }) => action === "remove" && entry.kind === "boundary");
    for (const slot of boundaries.flatMap(({ entry }) => requires(entry))) {
      if (slot.kind === "policy") freedAt.set(`remove ${objectKey(slot)}`, index + 0.5);
    }
  });
  return batches
    .map((batch, index) => ({ batch, position: Math.max(index, freedAt.get(objectAction(batch[0])) ?? 0) }))
    .sort((a, b) => a.position - b.position)
    .map(({ batch }) => batch);
}
