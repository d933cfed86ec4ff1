/** The HTTP status of a failed call to GitHub. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && "status" in error && typeof error.status === "number" ? error.status : undefined;
}

/** GitHub is down, out of reach or asking for patience. Octokit reports a failed connection as a 500. */
export function isOutage(error: unknown): boolean {
  const status = statusOf(error) ?? 0;
  return status >= 500 || status === 429 || (status === 403 && /rate limit/i.test(String(error)));
}

/** The call's data, or undefined when GitHub answers with one of `statuses`. */
export async function unless<T>(statuses: readonly number[], call: Promise<{ data: T }>): Promise<T | undefined> {
  try {
    return (await call).data;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}
