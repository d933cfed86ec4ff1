import type { Fields } from "../../../../core/fields.ts";
import { hasSymbol, literalParts } from "../../../../core/symbol.ts";
import { code } from "../../../../core/text.ts";
import { parseArn } from "../../../../policy/arn.ts";

const MAX_NAME_LENGTH = 128;

/** A required IAM name. Only its known parts are checked. */
export function checkedName(fields: Fields, field: string, maxLength = MAX_NAME_LENGTH): string {
  const name = fields.required(field);
  const known = literalParts(name).join("");
  if (parseArn(name)) {
    fields.refuse(field, `is the ARN ${code(name)}`, "Give the name alone.");
  } else if (/[^\w+=,.@-]/.test(known)) {
    fields.refuse(field, `is ${code(name)}, which IAM does not take as a name`, "Use letters, digits and `+=,.@_-`.");
  } else if (known.length > maxLength) {
    fields.refuse(field, `is ${code(name)}, which is over ${maxLength} characters`, "Shorten it.");
  }
  return name;
}

export function checkedPolicyArn(fields: Fields, field: string, arn: string): string {
  if (!hasSymbol(arn) && !parseArn(arn)?.resource.startsWith("policy/")) {
    fields.refuse(
      field,
      `has ${code(arn)}, which is not a policy's ARN`,
      `Write it as ${code(`arn:${fields.destination.partition}:iam::ACCOUNT:policy/NAME`)}.`,
    );
  }
  return arn;
}
