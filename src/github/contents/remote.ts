import type { GitHub } from "../client.ts";

/** One repository, and a client that may reach it. */
export interface Remote {
  readonly github: GitHub;
  /** Spread into a call's parameters. */
  readonly at: { readonly owner: string; readonly repo: string };
}
