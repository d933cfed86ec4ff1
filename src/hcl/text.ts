import { type Budget, COST } from "./limits.ts";
import { lazy } from "./value.ts";

const ASCII = /^[ -~\t\n]*$/;
const SYMBOL_DELIMITERS = /[\uFDD0\uFDD1]/g;
// Normalising one takes quadratic time.
const LONG_RUN_OF_MARKS = /\p{M}{32}/u;
const SEGMENT_WINDOW = 256;
const segmenter = lazy(() => new Intl.Segmenter("en"));

/** Text from outside as the language holds it: in composed form, and unable to pass for a symbol. */
export function cleanText(text: string): string {
  if (ASCII.test(text)) return text;
  return (LONG_RUN_OF_MARKS.test(text) ? text : text.normalize("NFC")).replace(SYMBOL_DELIMITERS, "\uFFFD");
}

/** What the language counts as characters: grapheme clusters. */
export function charactersOf(text: string, budget: Budget): string[] {
  const isPlain = ASCII.test(text);
  budget.spend(isPlain ? text.length * COST.character : COST.symbol + text.length * COST.member);
  if (isPlain) return text.split("");

  const characters: string[] = [];
  // On Node 20 each segment costs as much as the whole input, so the text goes in a window at a time.
  for (let start = 0; start < text.length; ) {
    const found = Array.from(segmenter().segment(text.slice(start, start + SEGMENT_WINDOW)), ({ segment }) => segment);
    const isCut = start + SEGMENT_WINDOW < text.length && found.length > 2;
    for (const character of isCut ? found.slice(0, -2) : found) {
      characters.push(character);
      start += character.length;
    }
  }
  return characters;
}
