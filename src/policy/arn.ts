import { symbolsIn } from "../core/symbol.ts";

/** The label of a symbol that stands for an IAM path: nothing, or text that ends in a slash. */
export const UNKNOWN_PATH = "IAM path";

export interface Arn {
  readonly partition: string;
  readonly service: string;
  readonly region: string;
  readonly account: string;
  readonly resource: string;
}

export function parseArn(text: string): Arn | undefined {
  const [prefix, partition = "", service = "", region = "", account = "", ...rest] = text.split(":");
  if (prefix !== "arn" || rest.length === 0) return undefined;
  return { partition, service, region, account, resource: rest.join(":") };
}

export function formatArn({ partition, service, region, account, resource }: Arn): string {
  return `arn:${partition}:${service}:${region}:${account}:${resource}`;
}

/** The name at the end of an ARN, or the text itself if it is none. */
export function shortName(text: string): string {
  const arn = parseArn(text);
  if (!arn) return text;
  if (arn.resource === "root") return arn.account;
  const name = arn.resource.slice(arn.resource.lastIndexOf("/") + 1);
  const [first] = symbolsIn(name);
  return first?.label === UNKNOWN_PATH && name.startsWith(first.token) ? name.slice(first.token.length) : name;
}
