import { oneLine } from "../core/text.ts";
import type { LiveGrant } from "../services/drift.ts";
import { isAutomatic } from "../services/entries.ts";
import { serviceOf } from "../services/index.ts";

function shellQuoted(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * The shell command that removes a grant. Latchkey prints it and never runs it. There is none for the cloud's own
 * defaults, whose removal can lock a project out, nor for a name that cannot be shown as it is or that the AWS CLI would
 * take for a file to load.
 */
export function removalCommand(grant: LiveGrant): string | undefined {
  const [entry] = grant.entries;
  if (isAutomatic(entry)) return undefined;
  const words = serviceOf(entry).drift.removalCommand(grant);
  const isPlain = (word: string) => oneLine(word) === word && !/^fileb?:\/\//.test(word);
  return words?.every(isPlain) ? words.map(shellQuoted).join(" ") : undefined;
}
