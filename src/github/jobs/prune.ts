import { exampleRequestsIn } from "../../store/examples.ts";
import { prunePulls } from "../../store/github/pulls.ts";
import type { JobContext } from "../app.ts";

const DAY = 86_400_000;

export async function prune({ app: { store, operator } }: JobContext): Promise<void> {
  const keptMs = operator.retentionDays * DAY;
  await store.prune(keptMs);
  await exampleRequestsIn(store.database).prune((await store.now()) - keptMs);
  await prunePulls(store.database, (await store.now()) - keptMs);
}
