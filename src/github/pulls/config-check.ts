import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import type { ConfigDiagnostic } from "../../config/load.ts";
import { code, oneLine } from "../../core/text.ts";
import type { Plan } from "../../plan/index.ts";
import { type CheckRun, renderCheckRun } from "../../report/check.ts";
import type { CommentContext } from "../../report/comment.ts";
import { isWorthReporting } from "../../report/verdict.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { publishable } from "../publishing/redact.ts";
import type { RepositoryContext } from "../repository.ts";
import { configChanged, type ReadConfig, readConfig } from "../repository-config.ts";

export interface ConfigCheck {
  readonly notices: readonly string[];
  /** In the config as the change leaves it. */
  readonly introduced: readonly ConfigDiagnostic[];
  /** The default branch's config has mistakes, so the plan was made without it. */
  readonly ignored: boolean;
}

const MAX_ANNOTATIONS = 50;

/** An edit of the config is validated, and has no effect until it is on the default branch. */
export async function checkConfig(trusted: ReadConfig, base: Snapshot, head: Snapshot): Promise<ConfigCheck> {
  const edited = configChanged(base, head);
  const introduced = edited ? (await readConfig(head)).errors : [];
  const ignored = trusted.errors.length > 0;
  const file = code(REPOSITORY_CONFIG_PATH);
  const listed = (errors: readonly ConfigDiagnostic[]) =>
    errors.map((m) => `${code(`${m.file}:${m.line}`)}: ${m.message}`);
  const notices = [
    ...listed(introduced),
    ...(edited ? [`The edit of ${file} counts once it is on the default branch. This plan does not use it.`] : []),
    ...(ignored ? [`${file} on the default branch has mistakes, so this plan uses the defaults.`] : []),
    ...(edited ? [] : listed(trusted.errors)),
  ];
  return { notices, introduced, ignored };
}

export function checkRunOf(
  repository: RepositoryContext,
  plan: Plan,
  context: CommentContext,
  { notices, introduced, ignored }: ConfigCheck,
): CheckRun {
  const { conclusion, output } = renderCheckRun(
    publishable(repository, plan),
    publishable(repository, { ...context, notices }),
  );
  if (introduced.length > 0) {
    const title = "The config has mistakes";
    const marks = publishable(repository, introduced).map(({ file, line, message }) => ({
      path: file,
      start_line: line,
      end_line: line,
      annotation_level: "failure" as const,
      title,
      message: oneLine(message),
    }));
    const annotations = [...marks, ...output.annotations].slice(0, MAX_ANNOTATIONS);
    return { conclusion: "failure", output: { ...output, title, annotations } };
  }
  if (!ignored || conclusion === "failure") return { conclusion, output };
  // A change that touches no access must be able to merge, or the config could never be fixed.
  const title = "Planned without the config, which has mistakes";
  return { conclusion: isWorthReporting(plan) ? "action_required" : "neutral", output: { ...output, title } };
}
