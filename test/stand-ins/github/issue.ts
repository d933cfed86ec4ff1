import { now } from "./git.ts";
import { APP, BOT, type Comment, nextId, user } from "./records.ts";
import type { Repository } from "./repository.ts";

export class Issue {
  readonly repository: Repository;
  readonly number: number;
  readonly author: string;
  readonly comments: Comment[] = [];
  title: string;
  body = "";
  state: "open" | "closed" = "open";
  /** People with write access can still comment, but an App cannot. */
  locked = false;

  constructor(repository: Repository, author: string, title: string) {
    this.repository = repository;
    this.number = repository.issues.push(this);
    this.author = author;
    this.title = title;
  }

  /** The text of the App's comments, oldest first. */
  get said(): string[] {
    return this.comments.filter((comment) => comment.user.login === BOT).map(({ body }) => body);
  }

  comment(login: string, body: string): Comment {
    const id = nextId();
    const comment = {
      id,
      body,
      user: user(login),
      html_url: `${this.url}#issuecomment-${id}`,
      created_at: now(),
      updated_at: now(),
      performed_via_github_app: login === BOT ? { id: APP.id } : null,
    };
    this.comments.push(comment);
    this.#announce("created", comment, login);
    return comment;
  }

  editComment(comment: Comment, body: string, login = comment.user.login) {
    const changes = { body: { from: comment.body } };
    Object.assign(comment, { body, updated_at: now() });
    this.#announce("edited", comment, login, { changes });
  }

  deleteComment(comment: Comment, login = comment.user.login) {
    this.comments.splice(this.comments.indexOf(comment), 1);
    this.#announce("deleted", comment, login);
  }

  get url() {
    return `${this.repository.url}/issues/${this.number}`;
  }

  asIssue() {
    const { number, title, body, state, locked } = this;
    const app = this.author === BOT ? { id: APP.id } : null;
    return {
      number,
      title,
      body,
      state,
      locked,
      user: user(this.author),
      html_url: this.url,
      performed_via_github_app: app,
    };
  }

  #announce(action: string, comment: Comment, sender: string, extra = {}) {
    this.repository.emit("issue_comment", sender, { action, comment, issue: this.asIssue(), ...extra });
  }
}
