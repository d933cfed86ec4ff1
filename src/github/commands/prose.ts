export interface Line {
  readonly text: string;
  /** It follows a quote with no empty line between. Markdown shows it as quoted, which its author may not have meant. */
  readonly afterQuote: boolean;
}

const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;
const QUOTE = /^ {0,3}>/;
const HIDING_TAG = /<!--|-->|<\/?(?:pre|code|blockquote)\b/gi;

/** The lines of a comment that start outside quotes, code and hidden text: what its author says, and does not cite. */
export function proseOf(body: string): Line[] {
  const lines: Line[] = [];
  let fence: string | undefined;
  let hidden = 0;
  // Both last to the end of the paragraph: Markdown carries a quote, and a code span, over line breaks.
  let afterQuote = false;
  let span: string | undefined;

  for (const text of body.split(/\r\n?|\n/)) {
    const marker = FENCE.exec(text)?.[1];
    if (fence) {
      if (marker?.startsWith(fence) && text.trim() === marker) fence = undefined;
    } else if (marker || text.trim() === "") {
      [fence, afterQuote, span] = [marker, false, undefined];
    } else {
      if (QUOTE.test(text)) afterQuote = true;
      else if (!span && hidden === 0) lines.push({ text, afterQuote });
      for (const [run] of text.matchAll(/`+/g)) span = span === run ? undefined : (span ?? run);
      for (const [tag] of text.matchAll(HIDING_TAG)) hidden = Math.max(0, hidden + (/^(-|<\/)/.test(tag) ? -1 : 1));
    }
  }
  return lines;
}
