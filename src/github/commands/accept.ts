import { applierGates } from "../../apply/gates/command.ts";
import { code } from "../../core/text.ts";
import { pullJob } from "../jobs/queue.ts";
import { pullsAffectingCheck } from "../pulls/check.ts";
import { type Command, note, refuse } from "./command.ts";

const MAX_REASON_LENGTH = 500;
/** The id may be in quotes or backticks, and punctuation may part it from the reason. */
const ID_AND_REASON = /^\W*(\w+)[`"'”’*]*[\s:;,.–—-]*(.*)$/s;

export const accept: Command = {
  name: "accept",
  usage: "/accept ID REASON",
  summary: "Clears one finding until it changes, and records who did and why.",
  async run({ repository, pull, record, config, person, argument }) {
    const { ref, pulls } = repository;
    const { posted } = record;
    const refusals = applierGates(person, config.apply);
    if (refusals.length > 0) return refuse("accept", ...refusals.map(({ message }) => message));
    const [, typed = "", words = ""] = ID_AND_REASON.exec(argument) ?? [];
    const id = typed.toLowerCase();
    const reason = words.replace(/\s+/g, " ").slice(0, MAX_REASON_LENGTH);
    if (!reason) return refuse("accept", "Give the finding's id and then the reason: `/accept ID REASON`.");

    const finding = posted?.findings.find((each) => each.id === id);
    if (!finding && !posted?.refusals.some((refusal) => refusal.accept === id)) {
      return refuse("accept", `The plan has no finding ${code(id)}.`);
    }
    if (finding?.family === "lockout" && person.login === pull.user?.login && config.apply.approvals > 0) {
      return refuse(
        "accept",
        "A lockout has to be accepted by someone other than the author, unless `apply.approvals` is 0.",
      );
    }
    await pulls.accept(pull.number, { finding: id, login: person.login, reason });
    const [other] = await pullsAffectingCheck(repository, record);
    const isPending = other && !(await pulls.acceptances(other.number)).some((each) => each.finding === id);
    const message = `Accepted here. Pull request ${other?.number} has the same commit and shares the check, so accept it there too, or close that one.`;
    return { reply: isPending ? note(message) : undefined, jobs: [pullJob({ ref, number: pull.number })] };
  },
};
