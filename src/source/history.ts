import { askGit, records } from "./git-process.ts";

export interface Commit {
  readonly sha: string;
  /** Its first parent. */
  readonly parent?: string;
  readonly title: string;
  /** As YYYY-MM-DD. */
  readonly date: string;
}

/** The commits that lead up to one commit. */
export interface History {
  /** The latest that changed a file or anything in a folder, newest first. `.` is the whole tree. */
  touching(path: string, most: number): Promise<Commit[]>;
  pullRequestOf(commit: Commit): Promise<number | undefined>;
}

/** How GitHub titles a merge commit, and a squashed one. */
const PULL_REQUEST = /^Merge pull request #(\d+) |\(#(\d+)\)$/;

/** Follows first parents, so a merged branch is one commit. It is empty where `folder` is in no repository. */
export function gitHistory(folder: string, revision: string): History {
  return {
    async touching(path, most) {
      const options = [
        "-z",
        "--first-parent",
        "--no-show-signature",
        `--max-count=${most}`,
        "--format=%H%n%P%n%cs%n%s",
      ];
      const log = await askGit(folder, [
        "--literal-pathspecs",
        "log",
        ...options,
        "--end-of-options",
        revision,
        "--",
        path,
      ]);
      return records(log ?? "").map((record) => {
        const [sha = "", parents = "", date = "", title = ""] = record.split("\n");
        return { sha, parent: parents.split(" ")[0] || undefined, date, title };
      });
    },

    async pullRequestOf({ title }) {
      const [, merged, squashed] = PULL_REQUEST.exec(title) ?? [];
      return Number(merged ?? squashed) || undefined;
    },
  };
}
