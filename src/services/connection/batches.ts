import { isObjectEntry } from "../../core/entry.ts";
import { type Operation, objectAction } from "../../core/operation.ts";
import { SERVICES, serviceOf } from "../index.ts";
import type { Batch, Batching } from "../live.ts";
import type { Service } from "../service.ts";

function batchingOf({ live: { writer } }: Service): Batching | undefined {
  return "none" in writer ? undefined : writer.batching;
}

const objectParts = ({ entry }: Operation) => batchingOf(serviceOf(entry))?.objectParts ?? [];

/** Whether the operation creates or deletes an object, in a request that other entries go along with. */
function carriesParts(operation: Operation): boolean {
  return operation.action !== "adopt" && isObjectEntry(operation.entry) && objectParts(operation).length > 0;
}

/** Groups operations into requests. They keep their order, except as each service's `Batching` allows. */
export function batchesOf(operations: readonly Operation[]): Batch[] {
  const byObject = new Map(
    operations.filter(carriesParts).map((first): [string, Batch] => [objectAction(first), [first]]),
  );
  const batches: Batch[] = [];
  const latest = new Map<string, number>();

  function joinOrStart(operation: Operation): void {
    const service = serviceOf(operation.entry);
    const batching = batchingOf(service);
    const request = operation.action === "adopt" ? undefined : batching?.requestKey(operation);
    const key = `${service.id} ${request}`;
    const index = latest.get(key) ?? batches.length;
    const batch = request === undefined ? undefined : batches[index];
    if (batch && batching?.mayJoin(operation, batch, batches.slice(index + 1))) batch.push(operation);
    else latest.set(key, batches.push([operation]) - 1);
  }

  for (const operation of operations) {
    const objectBatch = byObject.get(objectAction(operation));
    if (objectBatch && carriesParts(operation)) batches.push(objectBatch);
    else if (objectBatch && objectParts(operation).includes(operation.entry.kind)) objectBatch.push(operation);
    else joinOrStart(operation);
  }
  return SERVICES.reduce((ordered, service) => batchingOf(service)?.reorder?.(ordered) ?? ordered, batches);
}
