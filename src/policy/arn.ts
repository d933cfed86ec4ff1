import { symbol, symbolsIn } from "../core/symbol.ts";
import { lastPart } from "../core/text.ts";

const UNKNOWN_PATH = "IAM path";

/**
 * The symbol for an IAM path that is not known: nothing, or text that ends in a slash. ARNs that hold one are stored and
 * cross threads, where `SymbolFacts` do not follow, so it is recognised by a label that is kept for it.
 */
export function unknownPath(inputs: unknown): string {
  return symbol(UNKNOWN_PATH, inputs);
}

export interface Arn {
  readonly partition: string;
  readonly service: string;
  readonly region: string;
  readonly account: string;
  readonly resource: string;
}

export function parseArn(text: string): Arn | undefined {
  if (!text.startsWith("arn:")) return undefined;
  const [, partition = "", service = "", region = "", account = "", ...rest] = text.split(":");
  if (rest.length === 0) return undefined;
  return { partition, service, region, account, resource: rest.join(":") };
}

export function formatArn({ partition, service, region, account, resource }: Arn): string {
  return `arn:${partition}:${service}:${region}:${account}:${resource}`;
}

/** The role, user or group that an ARN names, as `role/NAME` and so on, without its path. A session names its role. */
export function principalOfArn(text: string): { account: string; on: string } | undefined {
  const arn = parseArn(text);
  if (arn?.service !== "iam" && arn?.service !== "sts") return undefined;
  const [type = "", name = ""] = arn.resource.split("/");
  if (type === "assumed-role") return { account: arn.account, on: `role/${name}` };
  return ["role", "user", "group"].includes(type)
    ? { account: arn.account, on: `${type}/${shortName(text)}` }
    : undefined;
}

/** The name at the end of an ARN, or the text itself if it is none. */
export function shortName(text: string): string {
  const arn = parseArn(text);
  if (!arn) return text;
  if (arn.resource === "root") return arn.account;
  const name = lastPart(arn.resource);
  const [first] = symbolsIn(name);
  return first?.label === UNKNOWN_PATH && name.startsWith(first.token) ? name.slice(first.token.length) : name;
}

/** Writes each `${name}` as `‹name›`, as messages write unknown values. A policy variable such as `${aws:username}` stays. */
export function showPlaceholders(text: string): string {
  return text.replace(/\$\{([^{}:*?$]+)\}/g, "‹$1›");
}
