export interface Typed {
  readonly name: string;
  /** The rest of the line. */
  readonly argument: string;
}

const COMMAND = /^\/([a-z][a-z-]*)(?=$|[\s=])=?(.*)$/s;
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;
const QUOTE = /^ {0,3}>/;
const HIDING_TAG = /<!--|-->|<\/?(?:pre|code|blockquote)\b/gi;

/** The lines that start with a slash, outside quotes, code and hidden text. Where Markdown is unclear, none count. */
export function parseCommands(body: string): Typed[] {
  const commands: Typed[] = [];
  let fence: string | undefined;
  let hidden = 0;
  // Both last to the end of the paragraph: Markdown carries a quote, and a code span, over line breaks.
  let quoted = false;
  let span: string | undefined;

  for (const line of body.split(/\r\n?|\n/)) {
    const marker = FENCE.exec(line)?.[1];
    if (fence) {
      if (marker?.startsWith(fence) && line.trim() === marker) fence = undefined;
    } else if (marker || line.trim() === "") {
      [fence, quoted, span] = [marker, false, undefined];
    } else {
      quoted ||= QUOTE.test(line);
      const [, name, argument = ""] = COMMAND.exec(line) ?? [];
      if (name && !quoted && !span && hidden === 0) commands.push({ name, argument: argument.trim() });
      for (const [run] of line.matchAll(/`+/g)) span = span === run ? undefined : (span ?? run);
      for (const [tag] of line.matchAll(HIDING_TAG)) hidden = Math.max(0, hidden + (/^(-|<\/)/.test(tag) ? -1 : 1));
    }
  }
  return commands;
}
