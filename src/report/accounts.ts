import { isAwsAccount } from "../core/places.ts";

export const MASKED_ACCOUNT = "XXXXXXXXXXXX";

/** The text, which may be JSON, without these AWS accounts and Google projects. */
export function maskAccounts(text: string, ids: readonly string[]): string {
  return ids.reduce((shown, id) => (isAwsAccount(id) ? maskAccount(shown, id) : maskProject(shown, id)), text);
}

/** An account that is part of a path is public already, and links must go on working. */
function maskAccount(text: string, id: string): string {
  return text.replace(new RegExp(`(?<![\\w/-])${id}(?![\\w/.-]\\w)`, "g"), MASKED_ACCOUNT);
}

function maskProject(text: string, id: string): string {
  return text.replaceAll(`project \`${id}\``, "project `XXXXXX`").replaceAll(`  "${id}"`, '  "XXXXXX"');
}
