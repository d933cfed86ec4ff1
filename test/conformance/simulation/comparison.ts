/** The rules by which a plan is held against what OpenTofu did. */
import { declaredIn } from "./generator.ts";

/** The error that each rule predicts. */
const ERRORS = {
  "dependency-cycle": /Cycle: /,
  "delete-conflict": /DeleteConflict/,
  "already-exists": /EntityAlreadyExists/,
  "missing-object": /NoSuchEntity/,
};
/** How the provider fails when what it has just written, or is about to remove, is removed by another resource. */
const LOST_RACE =
  /StillWaiting: List|couldn't find resource|empty result|NoSuchEntity|Root (object|resource) was present, but now absent/;

/** What a plan says, in the generator's terms. */
export function predictionOf({ findings, changes, unchecked }) {
  const raised = findings.filter(({ introduced }) => introduced);
  const keys = (test) =>
    changes
      .filter((row) => /^(role|user|group)/.test(row.object) && /`/.test(row.what) && test(row))
      .map(({ object, what }) => [object, what].map((text) => /(\w+)`$/.exec(text)[1]).join(" "))
      .sort();
  const has = (family) => raised.some((finding) => finding.family === family);
  const invalid = (severity) =>
    raised.filter((finding) => finding.family === "invalid" && finding.severity === severity).map(({ rule }) => rule);
  return {
    unchecked: unchecked.length,
    fails: invalid("error"),
    mayFail: invalid("warning"),
    loops: has("perpetual-diff"),
    varies: keys(({ after }) => after === "varies"),
    leftovers: has("non-detaching") ? keys(({ declared, after }) => declared === "no" && after === "yes") : [],
    losses: has("collateral")
      ? keys(({ now, declared, after }) => now === "yes" && declared === "yes" && after === "no")
      : [],
  };
}

/**
 * Gives `predicted` and `happened`, which are equal where the two agree, and the `kind` of pair.
 *
 * - An apply that must fail has to, with an error of a rule that was raised. Nothing else is compared, since it stops
 *   part of the way.
 * - One that may fail has to succeed or to fail with such an error. Nothing else is compared either.
 * - Any other has to succeed with the predicted leftovers, losses and loops. Entries that can go either way are left
 *   out.
 * - Where there are such entries, any apply may instead end in the error of a lost race.
 */
export function compare(pair, { start, applies }, { fails, mayFail, varies, ...predicted }) {
  if (start.errors.length > 0) throw new Error(`Base did not apply: ${start.errors}`);
  const { errors } = applies[0];
  const rules = [...fails, ...mayFail];
  const isForeseen = errors.some((error) => rules.some((rule) => ERRORS[rule]?.test(error)));
  const isLostRace = (error) => varies.length > 0 && LOST_RACE.test(error);
  const verdict = (kind, agrees) => ({ kind, predicted: rules, happened: agrees ? rules : { errors } });
  if (fails.length > 0)
    return verdict(`fails: ${fails[0]}`, isForeseen || (errors.length > 0 && errors.every(isLostRace)));
  if (mayFail.length > 0)
    return verdict(`may fail, and ${errors.length > 0 ? "did" : "did not"}`, isForeseen || errors.every(isLostRace));
  const allErrors = applies.flatMap((apply) => apply.errors);
  if (allErrors.length > 0 && allErrors.every(isLostRace)) return verdict("lost a predicted race", true);

  const [base, head] = [declaredIn(pair.base), declaredIn(pair.head)];
  const last = applies.at(-1);
  const had = start.held.filter((key) => !varies.includes(key));
  return {
    kind: "applies",
    predicted: { ...predicted, errors: [] },
    happened: {
      unchecked: 0,
      loops: last.changed,
      leftovers: had.filter((key) => base.has(key) && !head.has(key) && last.held.includes(key)),
      losses: had.filter((key) => head.has(key) && applies.some(({ held }) => !held.includes(key))),
      errors: allErrors,
    },
  };
}
