import { render, renderLargest, sectionOf } from "./render.ts";

/** Every text is a message in the form that `code` in core/text.ts describes, and is escaped here. */
export interface ApplyReport {
  /**
   * - `applied`: all that is Latchkey's to make was made, and seen in the cloud afterwards. `notDone` has the rest.
   * - `failed`: a write was refused or could not be confirmed.
   * - `stopped`: a gate, a changed plan or a timeout ended it.
   * - `waiting`: cleanup waits for the owner's grants.
   */
  readonly outcome: "applied" | "failed" | "stopped" | "waiting";
  /** Why it did not finish, and what to do next. */
  readonly reasons?: readonly string[];
  readonly done: readonly { readonly summary: string }[];
  readonly notDone: readonly { readonly summary: string }[];
  /** The login of whoever asked for it. */
  readonly by?: string;
  readonly sha?: string;
}

const MAX_REASONS = 20;

/** The caller puts its own marker in front; there is room for one. */
export function renderResult(report: ApplyReport): string {
  const { done, notDone, reasons = [], sha } = report;
  const cut = (operations: ApplyReport["done"], room: number) =>
    sectionOf(
      operations.map(({ summary }) => summary),
      room,
    );
  return renderLargest(Math.max(done.length, notDone.length), (room) =>
    render("result", {
      ...report,
      reasons: reasons.slice(0, MAX_REASONS),
      sha: sha?.slice(0, 7),
      done: cut(done, room),
      notDone: cut(notDone, room),
    }),
  ).body;
}
