import { unique } from "../../access/collections.ts";
import type { Answer } from "../scene.ts";

export function combined(answers: readonly Answer[]): Required<Answer> {
  return {
    hazards: answers.flatMap(({ hazards = [] }) => hazards),
    doubts: answers.flatMap(({ doubts = [] }) => doubts),
    assumptions: unique(answers.flatMap(({ assumptions = [] }) => assumptions)),
  };
}
