/** What the gates must know about each operation, as data: whose access it changes, and whether the cloud will take it. */
import { unique } from "../../access/collections.ts";
import { covers, keyOf, type Scope } from "../../access/entry.ts";
import type { Operation } from "../../access/operation.ts";
import { affectedBy } from "../../clouds/models.ts";
import type { Hazard, Scene } from "../scene.ts";

export function withConsequences(
  operations: readonly Operation[],
  scene: Scene,
  hazards: readonly Hazard[],
): Operation[] {
  const certain = hazards.filter(
    ({ refused, severity = "error", cause }) => refused && severity === "error" && cause.mode === "manage",
  );
  return operations.map((operation) => {
    const { names, scopes = [] } = affectedBy(operation.entry, scene);
    return {
      ...operation,
      principals: { names: unique(names), complete: scopes.every((scope) => scene.isLive(scope)) },
      refusedBy: certain.find(({ refused }) => refused?.some((scope) => isRefusedIn(scope, operation)))?.rule,
    };
  });
}

/** A scope that is full still lets go of its entries. */
function isRefusedIn(scope: Scope, { action, entry }: Operation): boolean {
  return action === "put" ? covers(scope, entry) : action === "remove" && keyOf(scope) === keyOf(entry);
}

/** What to read in order to know everyone whose access Latchkey's own writes change. */
export function principalScopes(scene: Scene): Scope[] {
  return scene.writes
    .filter(({ cause }) => cause.mode === "manage")
    .flatMap(({ before, after }) => after ?? before ?? [])
    .flatMap((entry) => affectedBy(entry, scene).scopes ?? []);
}
