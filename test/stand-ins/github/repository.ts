import { type Edits, Git } from "./git.ts";
import type { Issue } from "./issue.ts";
import { Pull, type PullOptions } from "./pull.ts";
import { type CheckRun, INSTALLATION_ID, nextId, user } from "./records.ts";
import type { Webhooks } from "./webhooks.ts";

export interface RepositoryOptions {
  id?: number;
  visibility?: "private" | "internal" | "public";
  /** False stands for the moments after a push, when GitHub has not yet made its test merge. */
  testMerges?: boolean;
  /** The most entries that a recursive tree lists before it is truncated. */
  treeLimit?: number;
}

/** A repository, with methods for what people do to it. Each sends the webhooks that GitHub would. */
export class Repository {
  readonly id: number;
  readonly git = new Git();
  readonly defaultBranch = "main";
  readonly branches = new Map<string, string>();
  /** Pull requests too, as they share one run of numbers. */
  readonly issues: Issue[] = [];
  readonly checks: CheckRun[] = [];
  readonly permissions = new Map([
    ["author", "write"],
    ["reviewer", "write"],
    ["maintainer", "admin"],
    ["reader", "read"],
  ]);
  readonly #webhooks: Webhooks;
  readonly formerNames: string[] = [];
  installation = INSTALLATION_ID;
  fullName: string;
  visibility: string;
  testMerges: boolean;
  treeLimit: number;

  constructor(webhooks: Webhooks, fullName: string, files: Edits, options: RepositoryOptions) {
    this.#webhooks = webhooks;
    this.id = options.id ?? nextId();
    this.fullName = fullName;
    this.visibility = options.visibility ?? "private";
    this.testMerges = options.testMerges ?? true;
    this.treeLimit = options.treeLimit ?? 100_000;
    this.branches.set(this.defaultBranch, this.git.commit(this.git.edit(new Map(), files), [], "Start", "author").sha);
  }

  get url() {
    return `https://github.example/${this.fullName}`;
  }

  get pulls() {
    return this.issues.filter((issue) => issue instanceof Pull);
  }

  tip(branch = this.defaultBranch): string {
    const sha = this.branches.get(branch);
    if (!sha) throw new Error(`No branch ${branch}`);
    return sha;
  }

  checkOn(sha: string, name = "Latchkey") {
    return this.checks.findLast((check) => check.head_sha === sha && check.name === name);
  }

  /** Commits straight to a branch. */
  push(edits: Edits, { branch = this.defaultBranch, author = "maintainer", message = "Edit directly" } = {}) {
    const parent = this.git.get(this.branches.get(branch) ?? this.tip());
    const { sha } = this.git.commit(this.git.edit(parent.files, edits), [parent.sha], message, author);
    this.move(branch, sha, author);
    return sha;
  }

  move(branch: string, after: string, sender = "maintainer") {
    const before = this.branches.get(branch);
    this.branches.set(branch, after);
    const ref = `refs/heads/${branch}`;
    this.emit("push", sender, { ref, before: before ?? "0".repeat(40), after, created: !before, deleted: false });
  }

  /** With another owner's installation, this is a transfer. */
  rename(fullName: string, installation = this.installation) {
    this.formerNames.push(this.fullName.toLowerCase());
    Object.assign(this, { fullName, installation });
  }

  open(edits: Edits, options: PullOptions = {}) {
    return new Pull(this, edits, options);
  }

  rerun(check: CheckRun, sender = "maintainer") {
    this.emit("check_run", sender, { action: "rerequested", check_run: check });
  }

  /** "Re-run all checks". The event names no pull request from a fork. */
  rerunAll({ head_sha, app }: CheckRun) {
    const own = this.pulls.filter(({ head, fork }) => head === head_sha && !fork);
    const check_suite = { head_sha, app, pull_requests: own.map(({ number }) => ({ number })) };
    this.emit("check_suite", "maintainer", { action: "rerequested", check_suite });
  }

  emit(event: string, sender: string, payload: object) {
    const common = { repository: this.asRepository(), installation: { id: this.installation }, sender: user(sender) };
    this.#webhooks.emit(event, { ...payload, ...common });
  }

  asRepository() {
    const [owner, name] = this.fullName.split("/");
    return {
      id: this.id,
      name,
      full_name: this.fullName,
      owner: { login: owner, type: "Organization" },
      private: this.visibility !== "public",
      visibility: this.visibility,
      default_branch: this.defaultBranch,
      html_url: this.url,
    };
  }
}
