/** The words of one cell in the comment's table of gains and losses. They are short; `permissions.ts` has the exact ones. */
import { groupBy, unique } from "../core/collections.ts";
import {
  type ActionsPermission,
  type Conditional,
  describeConditions,
  describeName,
  describePrincipal,
  type GrantPermission,
  type NamedCondition,
  type NamedObject,
  type NamePattern,
  type PermissionChange,
  type Principal,
} from "../core/permission-change.ts";
import { code, listOf } from "../core/text.ts";
import { GITHUB_ISSUER } from "../policy/public-access.ts";
import { describeWho } from "./permissions.ts";

const ANYTHING = "do anything";

/** By access level. */
const VERBS = new Map([
  ["all", { verb: ANYTHING, risk: 7 }],
  ["permissions management", { verb: "manage permissions", risk: 6 }],
  ["grant", { verb: "grant to others", risk: 6 }],
  ["administer", { verb: "administer", risk: 5.5 }],
  ["act as", { verb: "impersonate", risk: 5 }],
  ["sign in", { verb: "sign in", risk: 5 }],
  ["write", { verb: "write", risk: 3 }],
  ["tagging", { verb: "tag", risk: 2 }],
  ["read", { verb: "read", risk: 1 }],
  ["list", { verb: "list", risk: 0 }],
]);
const READS_DATA = { verb: "read data", risk: 4 };
const PASSES_ROLE = { verb: "hand to a service", risk: 5 };
const OTHER = { verb: "use", risk: 2.5 };

export const CALLER_KEYS = /^aws:(userid|username|PrincipalArn|PrincipalAccount|PrincipalOrgID)$/i;
const USUAL_AUDIENCE = "sts.amazonaws.com";

const isPassRole = ({ pattern }: NamePattern) => pattern === "PassRole";

/** "Can no longer do anything" would say that nothing is left. */
export const verbFor = (verb: string, isGain: boolean) => (!isGain && verb === ANYTHING ? "do everything" : verb);

export function verbOf(permission: ActionsPermission | GrantPermission): { verb: string; risk: number } {
  if (permission.readsData) return READS_DATA;
  if (permission.type === "actions" && permission.service === "iam" && permission.actions.every(isPassRole))
    return PASSES_ROLE;
  const isEverything = permission.type === "actions" && permission.actions.some(({ pattern }) => pattern === "*");
  const level = isEverything ? "all" : (permission.level ?? "");
  if (level === "all" && permission.type === "actions" && permission.service) return { verb: ANYTHING, risk: 6.5 };
  return VERBS.get(level) ?? OTHER;
}

/** `s3:GetObject`, with its service. */
export function actionNames({ service, actions }: ActionsPermission): string[] {
  // What follows a list of exceptions would read as one of them.
  const exceptionsLast = actions.toSorted((a, b) => Number(!!a.except) - Number(!!b.except));
  return exceptionsLast.map(({ pattern, except }) => {
    if (pattern === null) return "an action that the manifests do not name";
    const but = except && ` but ${listOf(unique(except.map((name) => describeName(name, "others"))), 2)}`;
    return code(service ? `${service}:${pattern}` : pattern) + (but ?? "");
  });
}

/** "`sub` to be `main`", or the usual name of the condition. */
export function describeNeeds(lists: NonNullable<Conditional["keptWhen"]>): string {
  const need = (condition: NamedCondition) => {
    const [key, isAsked] = [condition.key?.toLowerCase(), condition.matches && !condition.values.includes("false")];
    if (isAsked && key === "aws:multifactorauthpresent") return "MFA";
    if (isAsked && key === "sts:externalid") return "an external id";
    return `the condition${describeConditions([condition], "that")}`;
  };
  return lists.map((list) => listOf(list.map(need), 2)).join(" or ");
}

/** "roles `a` and `b`" for "role `a`" and "role `b`". */
export function listNames(phrases: readonly string[]): string {
  const most = phrases.length > 3 ? 2 : 3;
  const parts = phrases.map((phrase) =>
    /^([a-z]+|[a-zA-Z]+ (?:account|pool|group|topic|dataset|key|bucket)) (`[^`]*`)$/.exec(phrase),
  );
  const [noun, ...others] = unique(parts.map((part) => part?.[1]));
  if (phrases.length < 2 || noun === undefined || others.length > 0) return listOf(phrases, most);
  return `${noun.replace(/cy$/, "cie").replace(/s$/, "")}s ${listOf(
    parts.map((part) => part?.[2] ?? ""),
    most,
  )}`;
}

/** Chooses between short names and whole ones, so that two things in one table never read alike. */
export class Namer {
  readonly #ambiguous: ReadonlySet<string>;

  constructor(changes: readonly PermissionChange[]) {
    const names = changes.flatMap((change) => [
      ...("short" in change.principal ? [{ short: change.principal.short, whole: change.principal.name }] : []),
      ...(change.type === "actions" ? change.resources : [])
        .flatMap((resource) => ("noun" in resource ? [] : [resource, ...(resource.kept ?? [])]))
        // A bucket and its objects are told apart by their actions.
        .map(({ short, pattern }) => ({ short, whole: pattern?.replace(/\/\*$/, "") })),
    ]);
    this.#ambiguous = new Set(
      [...groupBy(names, ({ short }) => short ?? "")]
        .filter(([, alike]) => unique(alike.map(({ whole }) => whole)).length > 1)
        .map(([short]) => short),
    );
  }

  /** Who the change is to, and the conditions that this leaves to be said. A token's subject says who it is. */
  who(change: PermissionChange): { who: string; conditions: readonly NamedCondition[] } {
    const { principal } = change;
    const all = "conditions" in change ? change.conditions : [];
    const conditions = all.filter(
      ({ key, matches, values }) => !(key === "aud" && matches && values.join() === USUAL_AUDIENCE),
    );
    const caller = conditions.find(({ key, matches }) => matches && CALLER_KEYS.test(key ?? ""));
    if (caller && principal.type === "anyone" && !principal.except)
      return {
        who: `callers${describeConditions([caller], "whose")}`,
        conditions: conditions.filter((one) => one !== caller),
      };
    const subject = conditions.find(({ key, matches }) => key === "sub" && matches);
    if (!subject)
      return { who: principal.type === "anyone" ? describeWho(change) : this.#principal(principal), conditions };
    const issuer =
      "name" in principal && principal.name === GITHUB_ISSUER ? "GitHub Actions" : this.#principal(principal);
    return {
      who: `${listOf(subject.values.map((value) => describeName(value, "a subject")))} from ${issuer}`,
      conditions: conditions.filter((condition) => condition !== subject),
    };
  }

  resource(resource: NamePattern | NamedObject): string {
    if ("noun" in resource) return describePrincipal(resource);
    const { pattern, short, except } = resource;
    const whole =
      pattern === "*" ? "every resource" : describeName(pattern, "a resource that the manifests do not name");
    const but = except && ` but ${listOf(unique(except.map((name) => describeName(name, "others"))), 2)}`;
    return (this.#short(short) ?? whole) + (but ?? "");
  }

  #principal(principal: Principal): string {
    return ("short" in principal && !principal.except && this.#short(principal.short)) || describePrincipal(principal);
  }

  #short(short: string | undefined): string | undefined {
    return short === undefined || this.#ambiguous.has(short) ? undefined : short;
  }
}
