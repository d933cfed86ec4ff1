/**
 * A public repository is not told which accounts Latchkey's credentials reach. So what is about to be published there
 * (a plan, the result of an apply, a reply) is masked field by field, and only then rendered. Masking the rendered
 * output would miss an id that was shortened, escaped or coloured on the way.
 *
 *     { checkedAgainst: ["123456789012"], title: "`arn:aws:iam::123456789012:root` is trusted" }
 *     { checkedAgainst: ["XXXXXXXXXXXX"], title: "`arn:aws:iam::XXXXXXXXXXXX:root` is trusted" }
 */
import { isObject } from "./json.ts";
import { isAwsAccount } from "./places.ts";
import { code } from "./text.ts";

export const MASKED_ACCOUNT = "XXXXXXXXXXXX";
const MASKED_PROJECT = "XXXXXX";

/** Fields that hold the repository's own paths and lines. They are public already, and links and edits need them whole. */
const VERBATIM_FIELDS = new Set(["file", "root", "suggestion"]);
/** Fields that name a Latchkey project, whose folder is often named after its Google project. */
const PROJECT_ID_FIELDS = new Set(["id", "project"]);

/** Twelve digits that are not part of a longer name or of a path. */
const ACCOUNT_ID = /(?<![\w/-])\d{12}(?!\w|[/.-]\w)/g;

/** A copy of plain data without these AWS accounts and Google projects. Every field is masked unless it is listed above. */
export function maskAccounts<T>(data: T, ids: readonly string[]): T {
  if (ids.length === 0) return data;
  const projects = ids.filter((id) => !isAwsAccount(id));

  const maskString = (value: string, field: string) => {
    if (projects.includes(value)) return PROJECT_ID_FIELDS.has(field) ? value : MASKED_PROJECT;
    const masked = value.replace(ACCOUNT_ID, (id) => (ids.includes(id) ? MASKED_ACCOUNT : id));
    // A project's id can be an ordinary word, so in a message it counts only as a whole quoted name.
    return projects.reduce((message, id) => message.replaceAll(code(id), code(MASKED_PROJECT)), masked);
  };
  const mask = (value: unknown, field: string): unknown => {
    if (VERBATIM_FIELDS.has(field)) return value;
    if (typeof value === "string") return maskString(value, field);
    if (Array.isArray(value)) return value.map((item) => mask(item, field));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mask(item, name)]));
  };
  return mask(data, "") as T;
}
