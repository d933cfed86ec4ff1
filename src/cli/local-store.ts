import { openStore, type Store, storeOptionsFrom } from "../store/store.ts";
import type { Shell } from "./shell.ts";

/** This machine's store. In a developer's shell, `DATABASE_URL` is likely to be some other program's database. */
export function openLocalStore({ env }: Shell): Promise<Store> {
  return openStore({ ...storeOptionsFrom(env), databaseUrl: undefined });
}
