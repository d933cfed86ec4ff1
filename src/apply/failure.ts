import type { UserError } from "../core/errors.ts";
import type { Operation } from "../core/operation.ts";
import { SENSITIVE } from "../core/sensitive.ts";
import { code, mapCodeSpans, oneLine } from "../core/text.ts";
import { CloudError } from "../services/failure.ts";
import { summaries } from "./gates/plan.ts";

export interface Failure {
  /** Safe to publish. */
  readonly reason: string;
  /** The writer's own words. They may name what only the cloud knows, so a public repository is not shown them. */
  readonly cause?: string;
}

export function failureOf(batch: readonly Operation[], error: UserError): Failure {
  const reason = `This could not be done: ${summaries(batch)}.`;
  const answer = error.cause;
  const isSensitive = batch.some(({ sensitive }) => sensitive);
  if (!(answer instanceof CloudError)) {
    const cause = oneLine(error.message);
    return { reason, cause: isSensitive ? mapCodeSpans(cause, () => SENSITIVE) : cause };
  }
  return {
    reason: `${reason} ${code(answer.call)} failed with ${code(answer.code)}.`,
    // A cloud's message can repeat any part of the request.
    cause: isSensitive ? undefined : `The cloud said: ${code(answer.message)}`,
  };
}
