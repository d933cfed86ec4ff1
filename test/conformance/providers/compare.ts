/**
 * The rules by which a plan and the applies that followed it are compared. Both are reduced to one verdict:
 *
 * 1. `lockout`: the applier can no longer manage the access. Otherwise,
 * 2. `invalid`: an apply fails. Otherwise,
 * 3. `perpetual-diff`: the last apply still has something to do. Otherwise,
 * 4. `converges`, with the entries that are gained, the entries that are changed or missing after any apply, and whether
 *    access that the change takes out of the code outlasts the first apply.
 *
 * Entries that the plan says can go either way are not compared. A plan with anything unchecked never agrees.
 */
import { keyOf } from "../../../src/core/entry.ts";
import { describe } from "../../../src/services/entries.ts";

const label = ({ object, what }) => `${what} on ${object}`;
const isAccess = ({ kind }) => !["bucket", "bucket-setting", "lake-target"].includes(kind);
/** A project's teams come with a bucket, so that they stay is no leftover unless the plan says so. */
const isTeam = (text) => /project-(owners|editors|viewers)/.test(text);
const valuesOf = (entries) => new Map(entries.filter(isAccess).map((entry) => [label(describe(entry)), entry.value]));

export function verdictOf({ applies }) {
  if (applies.some(({ lockedOut }) => lockedOut)) return "lockout";
  if (applies.some(({ error }) => error)) return "invalid";
  return applies.at(-1).changed ? "perpetual-diff" : "converges";
}

/** A generated change has `isDropped`, which tells the entries that base declares and head does not. */
export function compare(plan, run) {
  const raised = plan.findings.filter(({ introduced, severity }) => introduced && severity !== "note");
  const has = (family) => raised.some((finding) => finding.family === family);
  const predicted = {
    verdict: ["lockout", "invalid", "perpetual-diff"].find(has) ?? "converges",
    unchecked: plan.unchecked.length,
  };
  const happened = { verdict: verdictOf(run), unchecked: 0 };
  if (predicted.verdict !== "converges" || happened.verdict !== "converges") return { predicted, happened };

  const [start, ...later] = [run.start, ...run.applies.map(({ held }) => held)].map(valuesOf);
  const rows = (test) => plan.changes.filter(test).map(label);
  const varies = rows(({ after }) => after === "varies");
  const fixed = (labels) => [...labels].filter((text) => !varies.includes(text)).sort();
  predicted.gained = fixed(rows(({ after }) => after === "yes")).filter((text) => !start.has(text));
  happened.gained = fixed(later.at(-1).keys()).filter((text) => !start.has(text));
  predicted.lost = fixed(rows(({ now, after }) => now !== "no" && (after === "no" || after === "new")));
  happened.lost = fixed(start.keys()).filter((text) => later.some((held) => held.get(text) !== start.get(text)));

  if (run.isDropped) {
    const first = new Map(run.applies[0].held.map((entry) => [keyOf(entry), entry.value]));
    const stays = run.start.filter((entry) => run.isDropped(entry) && first.get(keyOf(entry)) === entry.value);
    const isOnlyTeams = stays.length > 0 && stays.every((entry) => isTeam(describe(entry).what));
    predicted.leftover = has("non-detaching");
    happened.leftover = isOnlyTeams ? predicted.leftover : stays.length > 0;
  }
  return { predicted, happened };
}
