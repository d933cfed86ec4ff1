import { type Command, InvalidArgumentError, Option } from "commander";
import { withoutExternalIds } from "../../core/sensitive.ts";
import { oneLine } from "../../core/text.ts";
import { printableJson } from "../../report/json.ts";
import { EXIT } from "../../report/verdict.ts";
import type { HistoryFilter, HistoryRow } from "../../store/journal.ts";
import { openStore, storeOptionsFrom } from "../../store/store.ts";
import { wholeNumber } from "../flags.ts";
import { openLocalStore } from "../local-store.ts";
import { serverEnvironment } from "../settings.ts";
import type { Shell } from "../shell.ts";

interface Flags extends Omit<HistoryFilter, "actor"> {
  readonly by?: string;
  readonly local?: boolean;
  readonly format: "text" | "json";
}

export function describe(command: Command): void {
  command
    .option("--repository <name>", "only this repository, as owner/name")
    .option("--by <login>", "only what this person applied")
    .option("--pull-request <number>", "only this pull request", wholeNumber)
    .option("--since <date>", "only from this ISO date or time on", isoTime)
    .option("--limit <count>", "the most operations to list, newest first", wholeNumber, 100)
    .option("--local", "read this machine's store even if DATABASE_URL is set")
    .addOption(new Option("--format <format>", "what to print").choices(["text", "json"]).default("text"));
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const { by, local, format, ...filter } = command.opts<Flags>();
  const store = await (local ? openLocalStore(shell) : openStore(storeOptionsFrom(serverEnvironment(shell))));
  const stored = await store.journal.history({ ...filter, actor: by }).finally(() => store.close());
  // Earlier versions stored external ids.
  const rows = stored.map((row) => ({
    ...row,
    before: row.before && withoutExternalIds(row.before),
    after: row.after && withoutExternalIds(row.after),
  }));
  if (format === "json") shell.print(printableJson(rows.map((row) => ({ ...row, at: new Date(row.at) }))));
  else shell.print(rows.map((row) => entryOf(row, shell)).join("\n\n") || "No applied operation matches.");
  return EXIT.fine;
}

/** Other spellings, such as 01/02/2026, mean different days to different people. */
function isoTime(value: string): number {
  const time = /^\d{4}-\d\d-\d\d(T|$)/.test(value) ? Date.parse(value) : Number.NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError("Write it as 2026-01-31 or 2026-01-31T12:00Z.");
  return time;
}

function entryOf(row: HistoryRow, { paint }: Shell): string {
  const { at, actor, repository, pullRequest, commit, summary, state, before, after } = row;
  const source = `${repository}${pullRequest === undefined ? "" : `#${pullRequest}`}`;
  const shortCommit = commit.replace(/^([0-9a-f]{7})[0-9a-f]+$/, "$1");
  return [
    paint("dim", oneLine(`${new Date(at).toISOString()}  ${actor}  ${source}  ${shortCommit}`)),
    `  ${paint(state === "confirmed" ? "green" : "red", state)}: ${oneLine(summary)}`,
    ...(before === undefined ? [] : [`  before: ${oneLine(before)}`]),
    ...(after === undefined ? [] : [`  after:  ${oneLine(after)}`]),
  ].join("\n");
}
