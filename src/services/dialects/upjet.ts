import { isOlder } from "../../core/fields.ts";
import type { ResourceType } from "../../core/resource-type.ts";
import { crossplaneKind, type KindOptions } from "./crossplane.ts";

export interface UpjetKind extends KindOptions {
  readonly terraform: ResourceType;
}

type Cloud = "aws" | "gcp";

/** Pairs of an upjet release and the Terraform provider that it first wrapped, newest first. */
const WRAPPED_PROVIDERS: Readonly<Record<Cloud, readonly (readonly [release: string, provider: string])[]>> = {
  aws: [
    ["2.0.0", "6.3.0"],
    ["1.0.0", "5.31.0"],
    ["0.0.0", "4.15.0"],
  ],
  gcp: [
    ["3.0.0", "7.39.0"],
    ["2.0.0", "6.43.0"],
    ["0.0.0", "4.22.0"],
  ],
};

/**
 * Upjet runs the Terraform provider's code but never replaces a resource: it refuses the whole update instead. An edit
 * that leaks forces no replacement, so it goes through.
 */
function fromTerraform(cloud: Cloud, { terraform, ...options }: UpjetKind): ResourceType {
  const { edits, editTests = {}, onDifference } = terraform;
  const kind = crossplaneKind(terraform.claims, options);
  return {
    ...terraform,
    ...kind,
    edits: Object.fromEntries(
      Object.entries(edits).map(([field, outcome]) => [
        kind.spelling(field),
        outcome === "leaked" ? outcome : "refused",
      ]),
    ),
    editTests: Object.fromEntries(Object.entries(editTests).map(([field, test]) => [kind.spelling(field), test])),
    providerVersion: (version) =>
      WRAPPED_PROVIDERS[cloud].find(([release]) => !isOlder(version, release))?.[1] ?? version,
    onDifference: onDifference && "fails",
  };
}

/**
 * The kinds of the API group `SERVICE.CLOUD.upbound.io`, each derived from its Terraform type:
 *
 *     upjetGroup("s3", "aws", { BucketPolicy: { terraform: TYPES.aws_s3_bucket_policy } })
 */
export function upjetGroup(
  service: string,
  cloud: Cloud,
  kinds: Readonly<Record<string, UpjetKind>>,
): Record<string, ResourceType> {
  return Object.fromEntries(
    Object.entries(kinds).map(([name, kind]) => [`${service}.${cloud}.upbound.io/${name}`, fromTerraform(cloud, kind)]),
  );
}

/**
 * For a kind such as Bucket, which has no policy field in upjet. `externalName` is the field that names it in Terraform,
 * if upjet lacks that. An edit is refused or makes a second one, and neither takes access off the first.
 */
export function onlyParent(terraform: ResourceType, externalName?: string): UpjetKind {
  return { terraform: { ...terraform, edits: {}, editTests: {}, isOnlyParent: true }, externalName };
}
