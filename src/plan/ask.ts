import { cleanupScene } from "./cleanup-scene.ts";
import { whatIsNeverMade } from "./outcome/blocked.ts";
import { whatIsLost } from "./outcome/collateral.ts";
import { whatNamesTheDeleted } from "./outcome/dead-principals.ts";
import { whatFails } from "./outcome/failures.ts";
import { whatIsFoughtOver } from "./outcome/fights.ts";
import { whatIsMisspelt } from "./outcome/misspelt-fields.ts";
import { whatStays } from "./outcome/non-detaching.ts";
import type { Outcome } from "./outcome/outcome.ts";
import { whatNeverReadsBack } from "./outcome/read-back.ts";
import { whatSymbolsDecide } from "./outcome/unknowns.ts";
import { ACTOR_QUESTIONS, QUESTIONS } from "./questions/index.ts";
import type { Answer } from "./scene.ts";

/** About what the tools do. `QUESTIONS` are about what the resulting access means, and need only the scene. */
const TOOL_QUESTIONS: readonly ((outcome: Outcome) => Answer)[] = [
  whatStays,
  whatIsNeverMade,
  whatIsLost,
  whatNamesTheDeleted,
  whatIsFoughtOver,
  whatNeverReadsBack,
  whatFails,
  whatSymbolsDecide,
  whatIsMisspelt,
];

export async function askAll(outcome: Outcome): Promise<Required<Answer>> {
  const cleanup = cleanupScene(outcome);
  const answers = [
    ...TOOL_QUESTIONS.map((question) => question(outcome)),
    ...(await Promise.all(QUESTIONS.map((question) => question(outcome.scene)))),
    ...(cleanup?.actors.length ? await Promise.all(ACTOR_QUESTIONS.map((question) => question(cleanup))) : []),
  ];
  return {
    hazards: answers.flatMap(({ hazards = [] }) => hazards),
    doubts: answers.flatMap(({ doubts = [] }) => doubts),
    assumptions: answers.flatMap(({ assumptions = [] }) => assumptions),
  };
}
