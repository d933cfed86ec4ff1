/** Resource ARNs that match nothing, and policy variables that are never filled in. */
import { unique } from "../../core/collections.ts";
import { literalParts } from "../../core/symbol.ts";
import { code } from "../../core/text.ts";
import { type Arn, formatArn, parseArn } from "../arn.ts";
import { actionsOf } from "../catalogue.ts";
import type { Statement } from "../document.ts";
import { hasWildcard, loosened, mayOverlap } from "../wildcard.ts";
import { isFixed, isRegion, type Mistake } from "./mistake.ts";

interface Flaw {
  /** Follows the ARN. */
  readonly which: string;
  readonly fix: string;
  readonly corrected?: Partial<Arn>;
  /** It rests on AWS's list of resource types, which has gaps. */
  readonly isFromCatalogue?: true;
}

/** In other services AWS may own resources, such as SSM documents, and their ARNs have no account. */
const ALWAYS_IN_AN_ACCOUNT = [
  "dynamodb",
  "ecr",
  "ecs",
  "eks",
  "glue",
  "iam",
  "kinesis",
  "kms",
  "logs",
  "secretsmanager",
  "sns",
  "sqs",
  "sts",
];

const isLiteral = (field: string) => field !== "" && isFixed(field) && !hasWildcard(field);

/** `forms` are the ARNs of the service's resource types that the resource could be one of. */
const CHECKS: readonly ((arn: Arn, forms: readonly Arn[]) => Flaw | false)[] = [
  ({ service }) =>
    isLiteral(service) &&
    service !== service.toLowerCase() && {
      which: "has capitals in its service",
      fix: "Write the service in lower case",
      corrected: { service: service.toLowerCase() },
    },
  ...(["region", "account"] as const).flatMap((field) => {
    const name = field === "region" ? "Region" : "account";
    const isOnAll = (forms: readonly Arn[], test: (value: string) => boolean) =>
      forms.length > 0 && forms.every((form) => test(form[field]));
    return [
      (arn: Arn, forms: readonly Arn[]): Flaw | false =>
        arn[field] === "" &&
        (field === "region" || ALWAYS_IN_AN_ACCOUNT.includes(arn.service)) &&
        isOnAll(forms, (value) => value !== "") && {
          which: `has no ${name}`,
          fix: `Fill in the resource's ${name}`,
          isFromCatalogue: true,
        },
      (arn: Arn, forms: readonly Arn[]): Flaw | false =>
        isLiteral(arn[field]) &&
        isOnAll(forms, (value) => value === "") && {
          which: `has ${field === "region" ? "a" : "an"} ${name}, as no such resource does`,
          fix: `Leave the ${name} empty`,
          corrected: { [field]: "" },
          isFromCatalogue: true,
        },
    ];
  }),
  ({ region }) =>
    isLiteral(region) &&
    !isRegion(region) &&
    !/global/.test(region) && {
      which: `has ${code(region)} for a Region`,
      fix: "Give a Region, such as `eu-west-1`",
      isFromCatalogue: true,
    },
  ({ account }) =>
    /^\d+$/.test(account) &&
    account.length !== 12 && {
      which: `has ${code(account)} for an account`,
      fix: "Give all twelve digits of the account",
    },
  // AWS's own resources have a name there, such as `aws`.
  ({ account }) =>
    isLiteral(account) &&
    !/^(\d+|aws.*|amazon|cloudfront)$/.test(account) && {
      which: `has ${code(account)} for an account`,
      fix: "Give the account's twelve digits",
      isFromCatalogue: true,
    },
];

const formsByService = new Map<string, Arn[]>();

async function formsOf({ service, resource }: Arn): Promise<Arn[]> {
  const actions = await actionsOf(service);
  if (!actions) return [];
  const forms =
    formsByService.get(service) ??
    unique([...actions.values()].flatMap(({ templates }) => templates)).flatMap((template) => parseArn(template) ?? []);
  formsByService.set(service, forms);
  return forms.filter((form) => form.service === service && mayOverlap(form.resource, loosened(resource)));
}

export async function resourceMistakes({ resources = [], notResources = [] }: Statement): Promise<Mistake[]> {
  const mistakes: Mistake[] = [];
  for (const text of [...resources, ...notResources]) {
    const arn = parseArn(text);
    // A policy variable holds a colon, which moves the fields after it.
    if (!arn || [arn.partition, arn.service, arn.region, arn.account].some((field) => field.includes("${"))) continue;
    if (!isFixed(arn.service)) continue;
    const forms = await formsOf(arn);
    const flaw = CHECKS.map((check) => check(arn, forms)).find(Boolean);
    if (!flaw) continue;
    mistakes.push({
      fault: `names ${code(text)}, which ${flaw.which}`,
      detail: `That ARN matches no resource${flaw.isFromCatalogue ? " of a type that AWS lists" : ""}. ${flaw.fix}.`,
      severity: flaw.isFromCatalogue ? "warning" : "error",
      correction: flaw.corrected && { from: text, to: formatArn({ ...arn, ...flaw.corrected }) },
    });
  }
  return mistakes;
}

/** The start of a policy variable. `${NAME}` and `${NAME:=x}` are left alone: Flux and others fill those in. */
const VARIABLE = /\$\{\s*(?:[a-z][\w./-]*:[A-Za-z][^}]*\}?|\})/g;

const VARIABLE_FLAWS: readonly (readonly [RegExp, string, string])[] = [
  [/^\$\{\s*\}$/, "is empty", "Name a condition key in it"],
  [/^[^}]*$/, "has no closing brace", "Add the `}`"],
  [/^[^,]*,(?!\s*'.*'\s*\}$)/, "has a default that is not in single quotes", "Put the default in single quotes"],
  [/^\$\{\s*[^\s,/]+\s+[^\s,}]/, "has a space in its key", "Take the space out"],
  [/^\$\{[^,]*[*?${]/, "has a wildcard or another variable in its key", "Name one condition key in it"],
];

export function variableMistakes(statement: Statement, version: string): Mistake[] {
  const { resources = [], notResources = [], actions = [], notActions = [], principals, conditions } = statement;
  // A variable that runs into a symbol may be completed by it.
  const variablesIn = (texts: readonly string[]) =>
    texts.flatMap((text) =>
      literalParts(text).flatMap((part, index, parts) =>
        (part.match(VARIABLE) ?? []).filter((found) => found.endsWith("}") || index === parts.length - 1),
      ),
    );
  const mistake = (variable: string, which: string, fix: string): Mistake => ({
    fault: `has the policy variable ${code(variable)}, which ${which}`,
    detail: `It is never filled in. ${fix}.`,
    severity: "error",
  });
  const misplaced = variablesIn([...actions, ...notActions, ...Object.values(principals ?? {}).flat()]);
  return [
    ...misplaced.map((variable) => mistake(variable, "works only in resources and conditions", "Write the value out")),
    ...variablesIn([...resources, ...notResources, ...conditions.flatMap(({ values }) => values)]).flatMap(
      (variable) => {
        const flaw = VARIABLE_FLAWS.find(([pattern]) => pattern.test(variable));
        if (flaw) return [mistake(variable, flaw[1], flaw[2])];
        return version === "2008-10-17"
          ? [mistake(variable, "is plain text in this version of the language", "Set `Version` to `2012-10-17`")]
          : [];
      },
    ),
  ];
}
