import { actionsOf, expand, servicePrefixes, splitAction } from "./catalogue.ts";
import { hasWildcard } from "./wildcard.ts";

export interface Misspelling {
  /**
   * - `typo`: a letter or two away from a real action.
   * - `call`: the name of an API call, which `nearest` allows.
   * - `action`: the service has no such action, or none that the catalogue knows of yet.
   * - `service`: the prefix is unknown, and may be new or retired.
   */
  readonly mistake: "typo" | "call" | "action" | "service";
  readonly nearest?: string;
}

/** API calls that are often taken for actions, and the actions that allow them. */
const API_CALLS = new Map([
  ["s3:headobject", "s3:GetObject"],
  ["s3:headbucket", "s3:ListBucket"],
  ["s3:listobjects", "s3:ListBucket"],
  ["s3:listobjectsv2", "s3:ListBucket"],
  ["s3:listbuckets", "s3:ListAllMyBuckets"],
  ["s3:copyobject", "s3:PutObject"],
  ["s3:uploadpart", "s3:PutObject"],
  ["s3:createmultipartupload", "s3:PutObject"],
  ["s3:completemultipartupload", "s3:PutObject"],
  ["logs:putlogeventsbatch", "logs:PutLogEvents"],
  ["sqs:sendmessagebatch", "sqs:SendMessage"],
  ["sqs:deletemessagebatch", "sqs:DeleteMessage"],
  ["sqs:changemessagevisibilitybatch", "sqs:ChangeMessageVisibility"],
]);

/** Read-only policies put these after every service, whether or not it has such actions yet. */
const READING_VERB = /^(batchget|describe|get|list|lookup|query|read|search|select|view)\*$/;

const TYPO_DISTANCE = 2;
const LONGEST_NAME = 128;

/** Undefined for an action that exists, or a pattern that matches one. */
export async function misspelling(action: string): Promise<Misspelling | undefined> {
  const [service, name] = splitAction(action.toLowerCase());
  if (hasWildcard(service) || name === "" || (await expand(action)).length > 0) return undefined;
  const actions = await actionsOf(service);
  if (!actions) return misspeltService(action);
  if (READING_VERB.test(name)) return undefined;
  if (hasWildcard(name) || name.length > LONGEST_NAME) return { mistake: "action" };
  const call = API_CALLS.get(`${service}:${name}`);
  if (call) return { mistake: "call", nearest: call };
  const { closest, distance } = await import("fastest-levenshtein");
  const found = actions.get(closest(name, [...actions.keys()]));
  const gap = found ? distance(name, found.name.toLowerCase()) : name.length;
  if (!found || gap > Math.max(name.length / 4, 1)) return { mistake: "action" };
  return { mistake: gap <= TYPO_DISTANCE ? "typo" : "action", nearest: `${service}:${found.name}` };
}

/** A prefix is taken for a typo only if a similar one has that very action. */
async function misspeltService(action: string): Promise<Misspelling> {
  const [service, name] = splitAction(action);
  const { distance } = await import("fastest-levenshtein");
  const similar = [...(await servicePrefixes())].filter(
    (prefix) => service.length < LONGEST_NAME && distance(service.toLowerCase(), prefix) <= TYPO_DISTANCE,
  );
  for (const prefix of hasWildcard(name) ? [] : similar) {
    if ((await expand(`${prefix}:${name}`)).length > 0) return { mistake: "action", nearest: `${prefix}:${name}` };
  }
  return { mistake: "service" };
}

/** The known name that the text is a letter or two away from, whatever their case. */
export async function nearestName(text: string, names: readonly string[]): Promise<string | undefined> {
  if (text.length > LONGEST_NAME) return undefined;
  const { distance } = await import("fastest-levenshtein");
  const gaps = names.map((name) => distance(text.toLowerCase(), name.toLowerCase()));
  const least = Math.min(...gaps);
  return least <= TYPO_DISTANCE ? names[gaps.indexOf(least)] : undefined;
}
