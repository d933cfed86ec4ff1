import type { Reply } from "../../http.ts";
import type { Repository } from "../repository.ts";
import type { State } from "../state.ts";

export interface Context {
  readonly state: State;
  readonly url: URL;
  /** The media type that the request asks for. */
  readonly accept: string;
  /** The parts of the path, and the query. */
  readonly params: Record<string, string>;
  readonly body: ReturnType<typeof JSON.parse>;
  /** Whose token it is. */
  readonly login: string;
  readonly installation?: number;
  readonly repository: Repository;
}

/** `needs` is `app` for the App's own JWT, `none`, or an installation's permission such as `checks:write`. */
export type Endpoint = readonly [route: string, needs: string, handle: (context: Context) => Reply | Promise<Reply>];

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function found<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new Refusal(404, "Not Found");
  return value;
}

export function valid(condition: unknown, message: string) {
  if (!condition) throw new Refusal(422, `Validation Failed: ${message}`);
}

export function paged<T>({ url, params }: Context, items: T[], wrap = (page: T[]): unknown => page): Reply {
  const size = Math.min(Number(params.per_page ?? 30), 100);
  const page = Number(params.page ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers: Record<string, string> = items.length > page * size ? { link: `<${next}>; rel="next"` } : {};
  return { headers, body: wrap(items.slice((page - 1) * size, page * size)) };
}
