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
