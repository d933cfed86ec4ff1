/**
 * Finds the slots that may coincide with one, without comparing it with each.
 *
 * Read from either end, two texts are certain to differ if their first difference is between known characters. From
 * the end, `${env}-api` and `${env}-web` differ at once. `api-${env}` and `web-${stage}` first differ in a symbol
 * there, and are told apart from the start. So each name in a slot has a trie in each direction, and only the slots
 * that the best of those cannot rule out are compared.
 */
import { getOrCompute, groupBy } from "./collections.ts";
import { foldedItem, foldedObject, mayCoincide, type Slot } from "./entry.ts";
import { charactersOf, hasSymbol } from "./symbol.ts";

/** No more than this many are compared one by one. */
const FEW = 4;

/** Gives a function that returns the items that `mayCoincide` with a slot, in their order. */
export function coincidenceFinder<T extends { readonly entry: Slot }>(items: readonly T[]): (slot: Slot) => T[] {
  const groupOf = ({ kind, place }: Slot) => `${kind} ${place}`;
  const groups = groupBy(items, ({ entry }) => groupOf(entry));
  const tries = new Map<string, Node>();
  return (slot) => {
    const group = groups.get(groupOf(slot)) ?? [];
    let best: Candidates = { count: group.length, list: () => [...group.keys()] };
    for (let way = 0; way < 2 * (1 + slot.item.length) && best.count > FEW; way += 1) {
      const trie = getOrCompute(tries, `${groupOf(slot)} ${way}`, () =>
        nodeOf(group.map(({ entry }, index) => ({ index, characters: spell(entry, way) }))),
      );
      const found = search(trie, spell(slot, way));
      if (found.count < best.count) best = found;
    }
    const candidates = best.list().sort((a, b) => a - b);
    return candidates.flatMap((index) => group[index] ?? []).filter(({ entry }) => mayCoincide(slot, entry));
  };
}

/** The ways to read a slot: its object backwards and forwards, and then each part of its item likewise. */
function spell(slot: Slot, way: number): string[] {
  const characters = charactersOf([foldedObject(slot.kind, slot.on), ...foldedItem(slot)][way >> 1] ?? "");
  return way % 2 === 0 ? characters.reverse() : characters;
}

interface Text {
  readonly index: number;
  readonly characters: readonly string[];
}

/** The texts that share their first characters. A node is split when a search first passes through it. */
interface Node {
  readonly texts: readonly Text[];
  split?: { readonly children: ReadonlyMap<string | undefined, Node>; readonly atSymbol: readonly Text[] };
}

const nodeOf = (texts: readonly Text[]): Node => ({ texts });

/** They are counted first, since most of the lists are not needed. */
interface Candidates {
  readonly count: number;
  list(): number[];
}

function search(root: Node, characters: readonly string[]): Candidates {
  const lists: (() => readonly Text[])[] = [];
  let count = 0;
  let node: Node | undefined = root;
  for (let depth = 0; node && node.texts.length > FEW && depth <= characters.length; depth += 1) {
    const { texts }: Node = node;
    const next = (text: Text) => text.characters[depth];
    node.split ??= {
      children: new Map(Array.from(groupBy(texts, next), ([character, rest]) => [character, nodeOf(rest)])),
      atSymbol: texts.filter((text) => hasSymbol(next(text))),
    };
    const { children, atSymbol }: NonNullable<Node["split"]> = node.split;
    const character = characters[depth];
    node = children.get(character);
    const isOpen = hasSymbol(character);
    const others = isOpen ? texts.length - (node?.texts.length ?? 0) : atSymbol.length;
    if (others > 0) lists.push(() => (isOpen ? texts.filter((text) => next(text) !== character) : atSymbol));
    count += others;
  }
  const rest = node?.texts ?? [];
  return {
    count: count + rest.length,
    list: () => [...rest, ...lists.flatMap((list) => list())].map(({ index }) => index),
  };
}
