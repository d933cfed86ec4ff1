import type { Entry } from "../../core/entry.ts";
import type { Operation } from "../../core/operation.ts";

/** Shares one result, or one failure, between all callers with the same key. */
export function shared<T>(load: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (key) => {
    const result = results.get(key) ?? load(key);
    results.set(key, result);
    return result;
  };
}

/** Loads on first use. A failure is not kept, so a long-lived connection recovers from an outage. */
export function onDemand<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= load().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}

/** A short or empty page need not be the last: only a missing token says so. */
export async function allPages<Page>(
  load: (token: string | undefined) => Promise<Page>,
  tokenOf: (page: Page) => string | undefined,
): Promise<Page[]> {
  const pages: Page[] = [];
  let token: string | undefined;
  do {
    const page = await load(token);
    pages.push(page);
    token = tokenOf(page);
  } while (token);
  return pages;
}

export async function gather<T, R>(items: readonly T[], load: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  return (await Promise.all(items.map(load))).flat();
}

/** A list after the operations, for services that take only whole lists. Undefined if they change nothing. */
export function edited(
  list: readonly string[],
  operations: readonly Operation[],
  itemOf: (entry: Entry) => string,
): string[] | undefined {
  const items = (wanted: Operation["action"]) =>
    new Set(operations.filter(({ action }) => action === wanted).map(({ entry }) => itemOf(entry)));
  const [added, removed] = [items("put"), items("remove")];
  const result = new Set([...list.filter((item) => added.has(item) || !removed.has(item)), ...added]);
  return result.size === new Set(list).size && list.every((item) => result.has(item)) ? undefined : [...result];
}
