import { type Commit, changedFiles, type Edits, now } from "./git.ts";
import { Issue } from "./issue.ts";
import { nextId, type Review, type ReviewComment, user } from "./records.ts";
import type { Repository } from "./repository.ts";

export interface PullOptions {
  author?: string;
  title?: string;
  /** The target branch; by default, the default branch. */
  base?: string;
  /** The commit to branch from; by default, the target's tip. */
  from?: string;
  fork?: boolean;
}

/** `fast-forward` is a push of the head commit to the target, which GitHub counts as a merge. */
type MergeMethod = "merge" | "squash" | "rebase" | "fast-forward";

export class Pull extends Issue {
  readonly reviews: Review[] = [];
  readonly reviewComments: ReviewComment[] = [];
  readonly fork: boolean;
  base: string;
  head: string;
  merged?: { sha: string; at: string; by: string; onto: string };
  /** As on GitHub, made after a push to the pull request and not after one to its target. Null for a conflict. */
  testMerge: Commit | null | undefined;
  updatedAt = now();
  /** The commits that `commits/{sha}/pulls` traces to it. */
  indexed: string[] = [];
  /** The branch that its stack lands on. */
  stackBase?: string;
  #stale: { view: object; reads: number } | undefined;

  constructor(repository: Repository, edits: Edits, options: PullOptions) {
    super(repository, options.author ?? "author", options.title ?? "Change access");
    this.fork = options.fork ?? false;
    this.base = options.base ?? repository.defaultBranch;
    this.head = options.from ?? repository.tip(this.base);
    this.push(edits, "opened");
  }

  /** The latest run of the App's check on the head commit. */
  get check() {
    return this.repository.checkOn(this.head);
  }

  override get url() {
    return `${this.repository.url}/pull/${this.number}`;
  }

  /** The next `reads` of the pull request give it as it is now, whatever happens to it meanwhile. */
  lag(reads: number) {
    this.#stale = { view: this.asPull(), reads };
  }

  read() {
    return this.#stale && this.#stale.reads-- > 0 ? this.#stale.view : this.asPull();
  }

  push(edits: Edits, action = "synchronize") {
    const { git } = this.repository;
    const before = this.head;
    this.head = git.commit(git.edit(git.get(this.head).files, edits), [this.head], this.title, this.author).sha;
    this.#makeTestMerge();
    this.#announce(action, this.author, action === "synchronize" ? { before, after: this.head } : {});
    return this.head;
  }

  /** Moves the branch to a commit that already exists. */
  forcePush(sha: string) {
    const before = this.head;
    this.head = sha;
    this.#makeTestMerge();
    this.#announce("synchronize", this.author, { before, after: sha });
  }

  retarget(base: string) {
    const changes = { base: { ref: { from: this.base } } };
    this.base = base;
    this.#makeTestMerge();
    this.#announce("edited", this.author, { changes });
  }

  /** A pull request joins its stack only after it is opened. */
  stack(base = this.repository.defaultBranch) {
    this.stackBase = base;
    this.#announce("stacked", this.author);
  }

  review(login: string, state: Review["state"] = "APPROVED", body = "") {
    const review = { id: nextId(), user: user(login), state, body, commit_id: this.head, submitted_at: now() };
    this.reviews.push(review);
    this.#announceReview("submitted", review);
    return review;
  }

  /** Nothing in a review shows that it was edited, or when. */
  editReview(review: Review, body: string) {
    const changes = { body: { from: review.body } };
    this.#announceReview("edited", Object.assign(review, { body }), { changes });
  }

  /** A person's comment on a line of the diff. */
  commentOnLine(login: string, body: string, path = "s3.yaml", line = 1) {
    const comment = { id: nextId(), user: user(login), body, path, line, created_at: now(), updated_at: now() };
    this.reviewComments.push(comment);
    this.#announceLine("created", comment);
    return comment;
  }

  editCommentOnLine(comment: ReviewComment, body: string) {
    const changes = { body: { from: comment.body } };
    this.#announceLine("edited", Object.assign(comment, { body, updated_at: now() }), { changes });
  }

  close() {
    this.state = "closed";
    this.#announce("closed", this.author);
  }

  unlock() {
    this.locked = false;
    this.#announce("unlocked", "maintainer");
  }

  reopen() {
    this.state = "open";
    this.#announce("reopened", this.author);
  }

  merge(method: MergeMethod = "merge", by = "maintainer") {
    return Pull.mergeGroup([this], method, by);
  }

  /**
   * As a merge queue does: each on top of the one before, and the branch moves once. The layers of a stack, given from
   * the bottom up, share one merge commit.
   */
  static mergeGroup(pulls: Pull[], method: MergeMethod, by = "github-merge-queue[bot]") {
    const [{ repository, base: own, stackBase: base = own }] = pulls;
    let onto = repository.tip(base);
    const top = pulls[pulls.length - 1];
    for (const group of method === "merge" && top.stackBase ? [pulls] : pulls.map((pull) => [pull])) {
      const last = group[group.length - 1];
      const sha = last.#commitOnto(onto, method);
      if (!sha) throw new Error(`Pull request ${last.number} has conflicts`);
      for (const pull of group) Object.assign(pull, { merged: { sha, at: now(), by, onto }, state: "closed" });
      onto = sha;
    }
    repository.move(base, onto, by);
    for (const pull of pulls) pull.#announce("closed", by);
    return onto;
  }

  /** GitHub does this some seconds after the merge. */
  index() {
    const { onto, sha } = this.merged ?? { onto: this.head, sha: this.head };
    this.indexed = this.repository.git.between(onto, sha).map((commit) => commit.sha);
  }

  /** Puts it in the merge queue, on top of `onto`, and returns the commit that the queue wants checked. */
  enqueue(onto = this.repository.tip(this.base)) {
    const queued = this.#mergedInto(onto, true);
    if (!queued) throw new Error(`Pull request ${this.number} has conflicts`);
    this.repository.emit("merge_group", "maintainer", {
      action: "checks_requested",
      merge_group: {
        head_sha: queued.sha,
        head_ref: `refs/heads/gh-readonly-queue/${this.base}/pr-${this.number}-${onto}`,
        base_sha: onto,
        base_ref: `refs/heads/${this.base}`,
      },
    });
    return queued.sha;
  }

  override asIssue() {
    return { ...super.asIssue(), pull_request: { html_url: this.url } };
  }

  asPull() {
    const repo = this.repository.asRepository();
    const fork = { ...repo, id: repo.id + 1e6, full_name: `${this.author}/${repo.name}`, fork: true };
    return {
      ...super.asIssue(),
      head: { sha: this.head, ref: `change-${this.number}`, repo: this.fork ? fork : repo },
      base: { sha: this.merged?.onto ?? this.repository.tip(this.base), ref: this.base, repo },
      stack: this.stackBase ? { base: { ref: this.stackBase, sha: this.repository.tip(this.stackBase) } } : null,
      updated_at: this.updatedAt,
      mergeable: this.testMerge === undefined ? null : this.testMerge !== null,
      merge_commit_sha: this.merged?.sha ?? this.testMerge?.sha ?? null,
      merged: this.merged !== undefined,
      merged_at: this.merged?.at ?? null,
      merged_by: this.merged ? user(this.merged.by) : null,
    };
  }

  #makeTestMerge() {
    if (!this.repository.testMerges) return;
    this.testMerge = this.#mergedInto(this.repository.tip(this.base), true) ?? null;
  }

  #commitOnto(tip: string, method: MergeMethod) {
    if (method === "fast-forward") return this.head;
    return method === "rebase" ? this.#rebased(tip) : this.#mergedInto(tip, method === "merge")?.sha;
  }

  #mergedInto(tip: string, keepHistory: boolean) {
    const { git } = this.repository;
    const ancestor = git.mergeBase(tip, this.head)?.files ?? new Map();
    const files = git.merge(git.get(tip).files, ancestor, git.get(this.head).files);
    const message = `${this.title} (#${this.number})`;
    return files && git.commit(files, keepHistory ? [tip, this.head] : [tip], message, this.author);
  }

  #rebased(onto: string) {
    const { git } = this.repository;
    let tip = onto;
    for (const commit of git.between(onto, this.head)) {
      const files = git.merge(git.get(tip).files, git.get(commit.parents[0]).files, commit.files);
      if (!files) return undefined;
      // A commit whose change the target already has is dropped.
      if (changedFiles(git.get(tip).files, files).length === 0) continue;
      tip = git.commit(files, [tip], commit.message, commit.author).sha;
    }
    return tip;
  }

  /** A webhook has the state in lower case, and null for no text. */
  #announceReview(action: string, { state, body, ...rest }: Review, extra = {}) {
    const review = { ...rest, state: state.toLowerCase(), body: body || null };
    const payload = { action, review, pull_request: this.asPull(), ...extra };
    this.repository.emit("pull_request_review", review.user.login, payload);
  }

  #announceLine(action: string, comment: ReviewComment, extra = {}) {
    const payload = { action, comment, pull_request: this.asPull(), ...extra };
    this.repository.emit("pull_request_review_comment", comment.user.login, payload);
  }

  #announce(action: string, sender: string, extra = {}) {
    this.updatedAt = now();
    this.repository.emit("pull_request", sender, {
      action,
      number: this.number,
      pull_request: this.asPull(),
      ...extra,
    });
  }
}
