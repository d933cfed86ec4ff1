import type { Scope } from "../../../core/entry.ts";
import { splitPlace } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import { KIND_NOT_CREATED, type RunObjects, type SandboxRules, type SandboxType } from "../../sandbox.ts";
import { isInAccount } from "../iam/sandbox.ts";
import { isLakeGrant } from "./grants.ts";
import { IAM_ALLOWED_PRINCIPALS, lakeModel, SETTINGS, targetOf } from "./model.ts";

const GLUE_OBJECT: SandboxType = { longestName: 255, separator: "_", namedBy: [], tagged: false, bounded: false };

function whySkipped({ kind, on }: Scope): string | undefined {
  if (on === SETTINGS) return "The data lake settings are account-wide.";
  if (on === undefined || !isLakeGrant({ kind })) return KIND_NOT_CREATED;
  const { type } = targetOf({ on });
  if (type === "catalog" || type === "tag-policy") return "A grant on the catalog or by LF-tag is account-wide.";
  return ["database", "table", "columns"].includes(type) ? undefined : "Latchkey does not create what it grants on.";
}

function foreignTarget({ on, ...scope }: Scope, { scaffolds }: RunObjects): string | undefined {
  if (on === undefined) return "the whole data catalog";
  const { object } = lakeModel.describe({ ...scope, on });
  if (on === SETTINGS) return object;
  const target = targetOf({ on });
  if (target.catalog !== undefined) return `${object} in the catalog of account ${code(target.catalog)}`;
  const isOwn =
    "database" in target &&
    scaffolds.some((own) => own.type === "database" && own.place === scope.place && own.name === target.database);
  return isOwn ? undefined : object;
}

export const lakeSandbox: SandboxRules = {
  types: { table: GLUE_OBJECT, database: GLUE_OBJECT },
  whySkipped,
  foreignTarget,
  outsiders({ kind, place, item: [principal = ""] }) {
    const isInside = principal === IAM_ALLOWED_PRINCIPALS || isInAccount(principal, splitPlace({ place }).account);
    return kind === "lake-grant" && !isInside ? [{ principal, isPublic: principal === "*" }] : [];
  },
  // A grant can outlive its database, so each is revoked by itself.
  recordedAs: () => "grant",
};
