const ASCII = /^[ -~\t\n]*$/;
const SYMBOL_DELIMITERS = /[\uFDD0\uFDD1]/g;
const SEGMENT_WINDOW = 256;

/** Text from outside as the language holds it: in composed form, and unable to pass for a symbol. */
export function cleanText(text: string): string {
  return ASCII.test(text) ? text : text.normalize("NFC").replace(SYMBOL_DELIMITERS, "\uFFFD");
}

/** What the language counts as characters: grapheme clusters. */
export function charactersOf(text: string): string[] {
  if (ASCII.test(text)) return text.split("");
  const segmenter = new Intl.Segmenter("en");
  const characters: string[] = [];
  // On Node 20 each segment costs as much as the whole input, so the text goes in a window at a time.
  for (let start = 0; start < text.length; ) {
    const found = Array.from(segmenter.segment(text.slice(start, start + SEGMENT_WINDOW)), ({ segment }) => segment);
    const isCut = start + SEGMENT_WINDOW < text.length && found.length > 2;
    for (const character of isCut ? found.slice(0, -2) : found) {
      characters.push(character);
      start += character.length;
    }
  }
  return characters;
}
