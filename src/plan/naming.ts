import { groupBy } from "../access/collections.ts";
import { isObjectEntry, type Slot, splitObject } from "../access/entry.ts";
import { count, listOf } from "../access/text.ts";
import { describe, isDefault, phrase } from "../clouds/models.ts";
import type { Setting } from "./setting.ts";

/** Decides what a plan may call by name. A discreet plan names only what the manifests or the cloud's defaults do. */
export class Naming {
  readonly #setting: Setting;
  readonly #discreet: boolean;
  #corpus: string | undefined;

  constructor(setting: Setting, discreet: boolean) {
    this.#setting = setting;
    this.#discreet = discreet;
  }

  mayName(text: string): boolean {
    if (!this.#discreet) return true;
    const { base, head } = this.#setting.world;
    this.#corpus ??= JSON.stringify(
      [...base, ...head].map(({ project, resources }) => [
        project.actors,
        resources.map(({ fields, destination }) => [fields, destination]),
      ]),
    ).toLowerCase();
    return holdsWhole(this.#corpus, JSON.stringify(text).slice(1, -1).toLowerCase());
  }

  mayShow(slot: Slot): boolean {
    const { base, head } = this.#setting.change.ledgers;
    return (
      !this.#discreet ||
      head.names(slot) ||
      base.names(slot) ||
      isDefault({ value: true, ...slot }) ||
      this.#isReferenced(slot)
    );
  }

  /** "role `reports`", or as little as may be said of it. */
  object(slot: Slot): string {
    const mayName = this.mayShow(slot) || this.mayName(splitObject(slot.on)[1]);
    return mayName ? describe(slot).object : "an object that the manifests do not name";
  }

  phrase(slots: readonly Slot[]): string {
    const hidden = groupBy(
      slots.filter((slot) => !this.mayShow(slot)),
      (slot) => this.object(slot),
    );
    return listOf([
      ...slots.filter((slot) => this.mayShow(slot)).map(phrase),
      ...[...hidden].map(
        ([object, { length }]) => `${count(length, "undeclared entry", "undeclared entries")} on ${object}`,
      ),
    ]);
  }

  #isReferenced(slot: Slot): boolean {
    return isObjectEntry(slot) && (slot.kind === "lake-target" || this.mayName(splitObject(slot.on)[1]));
  }
}

/** As a whole name, so that a live role `app` is not given away by a declared `app-reader`. */
export function holdsWhole(corpus: string, name: string): boolean {
  for (let at = corpus.indexOf(name); at >= 0 && name !== ""; at = corpus.indexOf(name, at + 1)) {
    if (!/[\w.@+=-]/.test(`${corpus[at - 1] ?? ""}${corpus[at + name.length] ?? ""}`)) return true;
  }
  return false;
}
