import { readSlots } from "../apply/confirm.ts";
import type { CloudReader, CloudWriter } from "../core/cloud.ts";
import { uniqueBy } from "../core/collections.ts";
import { type Entry, keyOf, type Scope, type Slot } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import { entryKind, type Kind } from "../core/kind.ts";
import type { Operation } from "../core/operation.ts";
import { code } from "../core/text.ts";
import type { Scaffold, Scaffolding } from "../services/connection/scaffolding.ts";
import { blockersOf, phrase } from "../services/entries.ts";
import { CloudError } from "../services/failure.ts";
import type { Inventory } from "../store/examples.ts";
import { foreignTargetFinder, SANDBOX_TYPES } from "./isolation/rules.ts";
import { RUN_TAG } from "./sandbox.ts";

export interface Clouds {
  readonly reader: CloudReader;
  readonly writer: CloudWriter;
  readonly scaffolding: Scaffolding;
}

const DELETION_ORDER = [...SANDBOX_TYPES.keys()];

function describeScaffold({ type, name }: Scaffold): string {
  return `${type} ${code(name)}`;
}

/** The failed call, without the cloud's own words, which can name anything. */
export function callOf({ cause }: UserError): string | undefined {
  return cause instanceof CloudError ? `${code(cause.call)} failed with ${code(cause.code)}` : undefined;
}

/**
 * Removes whatever exists of one run, from any point at which it stopped, and names what is left. It needs neither
 * the manifests nor a plan, and goes on past each failure. Objects of a `spared` kind are emptied, and stay.
 */
export async function tearDown(clouds: Clouds, runId: string, inventory: Inventory, spared?: Kind): Promise<string[]> {
  const left: string[] = [];
  const attempt = async (what: string | undefined, work: () => Promise<void>) => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (what) left.push(`${what}: ${callOf(error) ?? "it could not be deleted"}`);
    }
  };
  const remove = (entry: Entry) => () => clouds.writer.write([removalOf(entry)]);

  const { objects, unconfirmed } = await ownObjects(clouds.reader, runId, inventory.objects);
  const foreignTarget = foreignTargetFinder({ objects, scaffolds: inventory.scaffolds });
  const scopes: Scope[] = [...inventory.grants, ...objects.flatMap(heldBy)];
  const { entries: held } = await clouds.reader.observe(scopes);
  // What stays here makes its object's deletion fail, which is then named.
  for (const entry of held.filter((found) => entryKind(found.kind).nature !== "fact" && !foreignTarget(found))) {
    await attempt(undefined, remove(entry));
  }
  for (const object of objects) {
    if (object.kind === spared) left.push(`${phrase(object)}: it carries no expiry tag`);
    else await attempt(phrase(object), remove(object));
  }
  for (const scaffold of inventory.scaffolds.toReversed()) {
    await attempt(describeScaffold(scaffold), () => clouds.scaffolding.delete(scaffold, { [RUN_TAG]: runId }));
  }
  return [...unconfirmed, ...left];
}

/** What must be removed before the object can be deleted. A policy's holders are left alone: the run's own are emptied anyway, and no other may be touched. */
function heldBy(object: Slot): Scope[] {
  return object.kind === "policy" ? [] : blockersOf(object, "");
}

/** The recorded objects that exist and carry the run's tag. A group takes no tags, so its name, which was free when it was recorded, is enough. */
async function ownObjects(reader: CloudReader, runId: string, slots: readonly Slot[]) {
  const tagOf = (slot: Slot): Slot => ({ ...slot, kind: "tag", item: [RUN_TAG] });
  const tagged = slots.filter(({ kind }) => SANDBOX_TYPES.get(kind)?.tagged);
  const { state, wasRead } = await readSlots(reader, [...slots, ...tagged.map(tagOf)]);
  const objects: Entry[] = [];
  const unconfirmed: string[] = [];
  for (const slot of uniqueBy(slots, keyOf)) {
    const found = state.get(slot);
    if (!wasRead(slot)) unconfirmed.push(`${phrase(slot)}: it could not be read`);
    else if (!found) continue;
    else if (!tagged.includes(slot) || state.get(tagOf(slot))?.value === runId) objects.push(found);
    else unconfirmed.push(`${phrase(slot)}: it does not carry the run's tag`);
  }
  objects.sort((a, b) => DELETION_ORDER.indexOf(a.kind) - DELETION_ORDER.indexOf(b.kind));
  return { objects, unconfirmed };
}

function removalOf(entry: Entry): Operation {
  return { id: keyOf(entry), action: "remove", entry, summary: `Remove ${phrase(entry)}`, project: "", mode: "manage" };
}
