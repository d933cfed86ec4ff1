import type { Contents } from "../contents/contents.ts";
import type { PullRequest } from "../repository.ts";

/**
 * The target branch's tip just before a pull request was merged as commit `sha`, by hand or by a merge queue.
 *
 * GitHub does not say how it was merged. A merge commit and a squash sit directly on the old tip. A rebase puts a copy
 * of each commit there, and names only the last. The copies keep their messages and order, so they are found by those:
 * GitHub's index from commits to pull requests is empty for a while after a merge. A commit that is mistaken for a copy
 * only makes the plan start earlier, and what nobody was shown is never applied.
 */
export async function findTipBeforeMerge(
  contents: Contents,
  { head, base }: PullRequest,
  sha: string,
): Promise<string> {
  // Pushing the head commit to the target counts as a merge, and makes no commit.
  const branchedAt = sha === head.sha ? await contents.mergeBase(base.sha, sha) : undefined;
  if (branchedAt && branchedAt !== sha) return branchedAt;

  const [parent, second] = await contents.parents(sha);
  if (!parent) throw new Error(`GitHub does not have the merge's commit ${sha} yet`);
  if (second) return parent;

  // A rebase drops merge commits, and commits whose changes the target already has.
  let originals = await contents.subjectsBetween(sha, head.sha);
  let tip = sha;
  while (originals.length > 0) {
    const commit = await contents.commit(tip);
    const index = commit?.parents.length === 1 ? originals.lastIndexOf(commit.subject) : -1;
    if (index < 0) break;
    originals = originals.slice(0, index);
    tip = commit?.parents[0] ?? tip;
  }
  return tip === sha ? parent : tip;
}
