import type { Claim } from "../../core/claim.ts";
import type { Fields } from "../../core/fields.ts";
import type { ReferenceTarget, ResourceType } from "../../core/resource-type.ts";
import { formatArn } from "../../policy/arn.ts";

/** How a Crossplane kind differs from the Terraform type whose claims it shares. */
export interface KindOptions extends Pick<ResourceType, "references" | "cloudAssignsId" | "observed"> {
  /** The Terraform field whose value is the object's external name. */
  readonly externalName?: string;
  /** By Terraform's name, the top-level fields whose Crossplane name is not its camel case. */
  readonly renamed?: Readonly<Record<string, string>>;
  /**
   * By Terraform's name, the fields that the controller fills in from the cloud when they are unset. Deleting one from
   * the manifest therefore does not unset it.
   */
  readonly lateInitialised?: readonly string[];
}

export function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** The parts of a resource type that are the same for every Crossplane provider. */
export function crossplaneKind(claims: ResourceType["claims"], options: KindOptions) {
  const { externalName, renamed = {}, lateInitialised = [], references, cloudAssignsId, observed } = options;
  return {
    references,
    cloudAssignsId,
    observed,
    spelling: (field: string) => (field === externalName ? "externalName" : (renamed[field] ?? camelCase(field))),
    nestedSpelling: camelCase,
    claims: (fields: Fields) =>
      claims(fields).flatMap((claim): Claim[] => {
        // An empty list is dropped when the object is serialised, so the provider never sees it.
        if (claim.clearsOnce) return [];
        if (!lateInitialised.includes(claim.field)) return [claim];
        return fields.has(claim.field) ? [{ ...claim, staysWhenOmitted: true }] : [];
      }),
  };
}

/** A reference that takes the external name of an object of this kind. */
export function externalNameOf(kind: string, service?: string): ReferenceTarget {
  return { kind, service, attribute: "name", value: (target) => target.externalName() };
}

/** A reference that takes the ARN of an IAM object. The kinds of many services have one. */
export function iamArnOf(kind: "Role" | "User" | "Group" | "Policy"): ReferenceTarget {
  return {
    kind,
    service: "iam",
    attribute: "arn",
    value(target) {
      const externalName = target.externalName();
      if (externalName.startsWith("arn:")) return externalName;
      const { partition, account } = target.destination();
      // Only the community provider's Policy has a name field.
      const resource = `${kind.toLowerCase()}${target.field("path") ?? "/"}${target.field("name") ?? externalName}`;
      return formatArn({ partition, service: "iam", region: "", account, resource });
    },
    // A Policy object makes a policy of its own account, so it is none of AWS's.
    ...(kind === "Policy" && {
      unresolved(unknown, referrer) {
        const { partition, account } = referrer.destination();
        return formatArn({ partition, service: "iam", region: "", account, resource: `policy/${unknown}` });
      },
    }),
  };
}
