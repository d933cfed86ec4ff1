import fc from "fast-check";
import { drawLakeChange } from "./lake-generator.ts";
import { drawStorageChange } from "./storage-generator.ts";

const [OLD, NEW] = ["7.10.0", "7.33.0"].map((version) => ({ provider: "google", version, draw: drawStorageChange }));
const LAKE = { provider: "aws", version: "6.46.0", draw: drawLakeChange };
/** Of every eight changes, three are for each side of Google provider 7.11 and two for Lake Formation. */
const TURNS = [OLD, NEW, LAKE, OLD, NEW, LAKE, OLD, NEW];

function randomOf(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 1000 });
  const below = (limit) => numbers.pop() % limit;
  return {
    pick: (list) => (list.length > 0 ? list[below(list.length)] : undefined),
    /** Between `least` and `most` different items, in any order. */
    some(list, least, most) {
      const left = [...list];
      const length = Math.min(least + below(most - least + 1), list.length);
      return Array.from({ length }, () => left.splice(below(left.length), 1)[0]);
    },
  };
}

/** A change depends only on the seed and its number, so a smaller sample is the start of a larger one. */
export function sampleChanges(seed, count) {
  return Array.from({ length: count }, (_, number) => {
    const { provider, version, draw } = TURNS[number % TURNS.length];
    return { name: `pair ${number}`, provider, version, ...draw(randomOf(seed * 100_000 + number), version) };
  });
}
