import { exampleRequestsIn } from "../../store/examples.ts";
import { pullJob } from "../jobs/queue.ts";
import { type Command, tell } from "./command.ts";

export const cancel: Command = {
  name: "cancel",
  usage: "/cancel",
  summary:
    "Disarms the plan, and stops example tests and a cleanup that is waiting. Writes that have begun are finished.",
  async run({ repository: { app, ref }, pull: { number }, comment }) {
    await exampleRequestsIn(app.store.database).cancel({ repository: ref.id, number, comment: comment.id });
    return {
      reply: tell("Cancelled. Latchkey starts nothing for this pull request until the next `/apply`."),
      record: { arm: undefined, cancelled: true },
      jobs: [pullJob({ ref, number })],
    };
  },
};
