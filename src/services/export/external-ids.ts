import { type Entry, objectKey, splitObject } from "../../core/entry.ts";
import type { Json } from "../../core/json.ts";
import { mapExternalIds } from "../../core/sensitive.ts";
import { symbol } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { describe } from "../entries.ts";

export interface Input {
  readonly name: string;
  readonly description: string;
}

/**
 * An export ends up in version control, so each external id becomes an input of the exported code. The input has no
 * default, since a placeholder that got applied would lock the third party out or let another in.
 */
export class ExternalIds {
  /** By the symbol that stands for the id. */
  readonly #inputs = new Map<string, Input>();
  readonly #nameFor: (objectName: string) => string;

  constructor(nameFor: (objectName: string) => string) {
    this.#nameFor = nameFor;
  }

  get inputs(): Input[] {
    return [...this.#inputs.values()];
  }

  /** The entry's document, with a symbol for each external id. */
  takeFrom(entry: Entry): Json {
    return mapExternalIds(entry.value, (id) => {
      const token = symbol("external id", [objectKey(entry), id]);
      if (!this.#inputs.has(token)) {
        const description = `An sts:ExternalId of ${describe(entry).object.replaceAll("`", "")}`;
        this.#inputs.set(token, { name: this.#nameFor(splitObject(entry.on)[1]), description });
      }
      return token;
    });
  }

  /** The input that a text of such a document stands for, if any. */
  nameOf(text: string): string | undefined {
    return this.#inputs.get(text)?.name;
  }

  notes(): string[] {
    const names = this.inputs.map(({ name }) => code(name));
    return names.length > 0 ? [`External ids are not exported. Give them as ${listOf(names)}.`] : [];
  }
}
