/**
 * A user's boundary is sent in the request that creates the user, and is not read back. AWS makes both or neither,
 * while emulators such as moto take the request and never show the boundary.
 */
import { objectKey } from "../../core/entry.ts";
import type { Operation } from "../../core/operation.ts";
import { declaredEntries } from "../../tools/claims.ts";
import type { ParsedProject } from "../../tools/project.ts";

export function withoutUserBoundaries(operations: readonly Operation[]): Operation[] {
  return operations.filter(({ entry }) => entry.kind !== "boundary" || !entry.on.startsWith("user/"));
}

export function withUserBoundaries(batch: readonly Operation[], parsed: ParsedProject): Operation[] {
  const boundaries = batch
    .filter(({ action, entry }) => action === "put" && entry.kind === "user")
    .flatMap((creation) =>
      declaredEntries([parsed])
        .filter((entry) => entry.kind === "boundary" && objectKey(entry) === objectKey(creation.entry))
        .map((entry) => ({ ...creation, id: `${creation.id} boundary`, entry })),
    );
  return [...batch, ...boundaries];
}
