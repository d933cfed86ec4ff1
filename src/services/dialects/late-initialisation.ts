import type { Claim } from "../../core/claim.ts";
import type { Fields } from "../../core/fields.ts";

/**
 * A controller copies the live value of an unset field into the object, so deleting the field does not unset it.
 * `names` are the fields that this matters for, as Terraform spells them.
 */
export function lateInitialised(claims: readonly Claim[], fields: Fields, ...names: string[]): Claim[] {
  return claims.flatMap((claim): Claim[] => {
    if (!names.includes(claim.field)) return [claim];
    return fields.has(claim.field) ? [{ ...claim, staysWhenOmitted: true }] : [];
  });
}
