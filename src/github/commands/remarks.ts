import type { Comment } from "../publishing/conversation.ts";
import type { RepositoryContext } from "../repository.ts";

/** Something that a person wrote on a pull request. A job's payload can hold one. */
export interface Remark extends Comment {
  /** Absent for a comment in the conversation, as it was first written. Only there can a command start anything. */
  readonly source?: "edit" | "review" | "review-comment";
  readonly requestsChanges?: boolean;
}

interface Review extends Pick<Comment, "id" | "user" | "html_url"> {
  readonly body: string | null;
  readonly state: string;
  readonly submitted_at?: string | null;
}

/** Takes only what is needed from GitHub's much larger record. */
export function remarkOf(
  { id, body, user, html_url, created_at, updated_at }: Comment,
  source?: Remark["source"],
): Remark {
  return { id, body, user: user && { login: user.login, type: user.type }, html_url, created_at, updated_at, source };
}

export function remarkOfReview({ body, state, submitted_at, ...review }: Review): Remark {
  const at = submitted_at ?? "";
  return {
    ...remarkOf({ ...review, body: body ?? "", created_at: at, updated_at: at }, "review"),
    requestsChanges: state.toUpperCase() === "CHANGES_REQUESTED",
  };
}

export function remarkOfComment(comment: Comment): Remark {
  return remarkOf(comment, comment.created_at === comment.updated_at ? undefined : "edit");
}

/** The reviews, and the comments on lines of the diff. */
export async function reviewRemarksOn({ github, at }: RepositoryContext, number: number): Promise<Remark[]> {
  const query = { ...at, pull_number: number, per_page: 100 };
  const [reviews, comments] = await Promise.all([
    github.paginate(github.rest.pulls.listReviews, query),
    github.paginate(github.rest.pulls.listReviewComments, query),
  ]);
  return [...reviews.map(remarkOfReview), ...comments.map((comment) => remarkOf(comment, "review-comment"))];
}

export function isInConversation({ source }: Remark): boolean {
  return source === undefined || source === "edit";
}

/** Comments, reviews and review comments are numbered apart. */
export function nameOf(remark: Remark): string {
  return `${isInConversation(remark) ? "comment" : remark.source}-${remark.id}`;
}
