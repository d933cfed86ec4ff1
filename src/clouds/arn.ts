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
  return arn.resource === "root" ? arn.account : arn.resource.slice(arn.resource.lastIndexOf("/") + 1);
}
