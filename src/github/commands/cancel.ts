import { exampleRequestsIn } from "../../store/examples.ts";
import { pullJob } from "../jobs/queue.ts";
import { type Command, note } from "./command.ts";

export const cancel: Command = {
  name: "cancel",
  usage: "/cancel",
  summary:
    "Disarms the plan, and stops example tests and a cleanup that is waiting. Writes that have begun are finished.",
  canAct: ({ repository: { app, ref }, record: { number, arm, posted } }) =>
    Boolean(arm ?? posted?.shown) || exampleRequestsIn(app.store.database).has({ repository: ref.id, number }),
  async run({ repository: { app, ref }, record: { number, handled } }) {
    // Comments are handled in order, so every example test so far was requested before this cancel.
    const comment = handled.reduce((most, id) => Math.max(most, id), 0);
    await exampleRequestsIn(app.store.database).cancel({ repository: ref.id, number, comment });
    return {
      reply: note("Cancelled. Latchkey starts nothing for this pull request until the next `/apply`."),
      record: { arm: undefined, cancelled: true },
      jobs: [pullJob({ ref, number })],
    };
  },
};
