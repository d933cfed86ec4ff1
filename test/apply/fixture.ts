import { onTestFinished } from "vitest";
import { shownOf } from "../../src/apply/work.ts";
import { sameValue } from "../../src/core/entry.ts";
import { MutableState } from "../../src/core/state.ts";
import { openStore } from "../../src/store/store.ts";
import { applyConfig, planOf, RUN } from "./support.ts";

/**
 * A cloud in memory, and a request to apply `operations` to it. Its plan is those that are not in effect yet. Tests
 * replace `beforeWrite` and `beforeRead` to make things go wrong; a write whose hook returns false is silently lost.
 */
export async function fixtureOf(live, operations) {
  const store = await openStore({ path: ":memory:" });
  onTestFinished(() => store.close());
  const cloud = new MutableState(live);
  const isDue = ({ action, entry }) => (action === "put" ? !sameValue(cloud.get(entry), entry) : cloud.get(entry));
  const fixture = {
    store,
    cloud,
    operations,
    written: [],
    unread: false,
    beforeWrite: async (_operation) => {},
    beforeRead: async () => {},
    states: ({ steps }) => steps.map(({ state }) => state),
    request: {
      store,
      run: RUN,
      shown: shownOf(planOf(operations)),
      terms: { config: applyConfig() },
      patienceMs: 120,
      replan: async () => ({ ...planOf(fixture.operations), operations: fixture.operations.filter(isDue) }),
      reader: {
        async observe(scopes) {
          await fixture.beforeRead();
          if (fixture.unread) return { entries: [], unread: scopes.map((scope) => ({ scope, cause: "failed" })) };
          return { entries: scopes.flatMap((scope) => cloud.within(scope)), unread: [] };
        },
      },
      writer: {
        batch: (batched) => batched.map((operation) => [operation]),
        async write([operation]) {
          const outcome = await fixture.beforeWrite(operation);
          fixture.written.push(operation);
          if (outcome !== false) cloud[operation.action](operation.entry);
        },
      },
    },
  };
  return fixture;
}
