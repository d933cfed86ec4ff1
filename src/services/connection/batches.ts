import { type Entry, isObjectEntry, objectKey } from "../../core/entry.ts";
import { entryKind, type Kind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import { parsePolicy } from "../../policy/document.ts";
import { objectOfArn, objectSlot } from "../aws/iam/model.ts";
import { SETTINGS } from "../aws/lakeformation/model.ts";
import { requires } from "../entries.ts";

/** Where an IAM object is created or deleted, that operation comes first. */
export type Batch = [Operation, ...Operation[]];

const LAKE_BATCH_SIZE = 20;

/** What IAM takes in the call that creates an object, and drops in the call that deletes it. */
const PARTS: ReadonlySet<Kind> = new Set([
  "trust",
  "policy-document",
  "boundary",
  "role-setting",
  "tag",
  "audience",
  "thumbprint",
]);

const lifeKey = ({ action, entry }: Operation) => `${action} ${objectKey(entry)}`;

function isLifeEvent({ action, entry }: Operation): boolean {
  return action !== "adopt" && entryKind(entry.kind).service === "iam" && isObjectEntry(entry);
}

/** Operations with one key can share a request. */
function requestKey({ action, entry }: Operation): string | undefined {
  const { service } = entryKind(entry.kind);
  if (action === "adopt") return undefined;
  if (service === "google" || entry.kind === "thumbprint") return objectKey(entry);
  if (service !== "lakeformation") return undefined;
  return `${entry.on === SETTINGS ? SETTINGS : action} ${entry.place}`;
}

/** Whether an operation may move forward to join an earlier batch. `passed` are the batches after that one. */
function mayJoin(operation: Operation, batch: Batch, passed: readonly Batch[]): boolean {
  const { service } = entryKind(operation.entry.kind);
  if (service === "lakeformation") {
    return passed.length === 0 && (operation.entry.on === SETTINGS || batch.length < LAKE_BATCH_SIZE);
  }
  // A list of five thumbprints has no room to grow before it shrinks, so its changes always go together.
  if (service === "iam") return true;
  return passed.flat().every(({ action }) => action === operation.action || action === "adopt");
}

/** The IAM objects that must exist for the cloud to accept this entry. */
function objectsNamedBy(entry: Entry): string[] {
  const statements = entry.kind === "trust" ? parsePolicy(entry.value).statements : [];
  const trusted = statements.flatMap(({ principals = {} }) => Object.values(principals).flat());
  const named = [...trusted, ...entry.item].flatMap((text) => objectOfArn(text) ?? []);
  return [...requires(entry), ...named.map(({ account, on }) => objectSlot(account, on))].map(objectKey);
}

/** A creation takes its parts along, so it can need an object that the plan creates later. */
function creationsFirst(batches: readonly Batch[], lives: ReadonlyMap<string, Batch>): Batch[] {
  const ordered: Batch[] = [];
  const seen = new Set<Batch>();
  function visit(batch: Batch | undefined): void {
    if (!batch || seen.has(batch)) return;
    seen.add(batch);
    const grants = batch.filter(({ action }) => action === "put");
    for (const key of grants.flatMap(({ entry }) => objectsNamedBy(entry))) {
      // What is deleted and made again stays behind its deletion.
      if (!lives.has(`remove ${key}`)) visit(lives.get(`put ${key}`));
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
    .map((batch, index) => ({ batch, position: Math.max(index, freedAt.get(lifeKey(batch[0])) ?? 0) }))
    .sort((a, b) => a.position - b.position)
    .map(({ batch }) => batch);
}

/** Apart from thumbprints, no removal moves ahead of another batch's grant, and no grant ahead of a removal. */
export function batchesOf(operations: readonly Operation[]): Batch[] {
  const lives = new Map(operations.filter(isLifeEvent).map((event): [string, Batch] => [lifeKey(event), [event]]));
  const batches: Batch[] = [];
  const latest = new Map<string | undefined, number>();
  for (const operation of operations) {
    const life = lives.get(lifeKey(operation));
    if (life && isLifeEvent(operation)) batches.push(life);
    else if (life && PARTS.has(operation.entry.kind)) life.push(operation);
    else {
      const key = requestKey(operation);
      const index = latest.get(key) ?? batches.length;
      const batch = batches[index];
      if (key && batch && mayJoin(operation, batch, batches.slice(index + 1))) batch.push(operation);
      else latest.set(key, batches.push([operation]) - 1);
    }
  }
  return boundariesLast(creationsFirst(batches, lives));
}

/** A list after the operations, for services that take only whole lists. Undefined if they change nothing. */
export function edited(
  list: readonly string[],
  operations: readonly Operation[],
  itemOf: (entry: Entry) => string,
): string[] | undefined {
  const items = (wanted: Operation["action"]) =>
    new Set(operations.filter(({ action }) => action === wanted).map(({ entry }) => itemOf(entry)));
  const [added, removed] = [items("put"), items("remove")];
  const result = new Set([...list.filter((item) => added.has(item) || !removed.has(item)), ...added]);
  return result.size === new Set(list).size && list.every((item) => result.has(item)) ? undefined : [...result];
}
