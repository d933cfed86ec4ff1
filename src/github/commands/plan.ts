import { pullJob } from "../jobs/queue.ts";
import { type Command, refuse } from "./command.ts";

export const plan: Command = {
  name: "plan",
  usage: "/plan",
  summary: "Reads the code and the cloud again, and updates the plan.",
  canAct: ({ pull }) => pull.state === "open",
  async run({ repository: { ref }, pull: { number, state, merged } }) {
    if (state === "closed" && !merged) return refuse("plan", "This pull request is closed.");
    return { jobs: [pullJob({ ref, number, asked: "comment" })] };
  },
};
