/**
 * A user's boundary is sent in the request that creates the user, and is not read back. AWS makes both or neither,
 * while emulators such as moto take the request and never show the boundary.
 */
import { objectKey } from "../../../access/entry.ts";
import type { Operation } from "../../../access/operation.ts";
import { declaredEntries } from "../../../manifests/claims.ts";
import type { Reading } from "../../../manifests/reading.ts";

export function withoutUserBoundaries(operations: readonly Operation[]): Operation[] {
  return operations.filter(({ entry }) => entry.kind !== "boundary" || !entry.on.startsWith("user/"));
}

export function withUserBoundaries(batch: readonly Operation[], reading: Reading): Operation[] {
  const boundaries = batch
    .filter(({ action, entry }) => action === "put" && entry.kind === "user")
    .flatMap((creation) =>
      declaredEntries([reading])
        .filter((entry) => entry.kind === "boundary" && objectKey(entry) === objectKey(creation.entry))
        .map((entry) => ({ ...creation, id: `${creation.id} boundary`, entry })),
    );
  return [...batch, ...boundaries];
}
