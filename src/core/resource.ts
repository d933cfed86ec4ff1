import { memoize } from "./collections.ts";
import type { Position } from "./finding.ts";
import type { JsonObject } from "./json.ts";

/** `contrib` is crossplane-contrib/provider-aws. `upjet` is the Crossplane providers generated from Terraform's. */
export type Dialect = "terraform" | "upjet" | "contrib" | "ack" | "configConnector";

/** Where a resource's provider points. Unknown parts are the shared symbols of core/places.ts. */
export interface Destination {
  readonly account: string;
  readonly region: string;
  readonly partition: string;
  readonly googleProject: string;
  /** Known only once the bucket has been read. */
  readonly googleProjectNumber?: string;
}

/** A provider's own choice of credentials or account. Where that account is not known, `Destination` holds a guess. */
export interface Credentials {
  /** What makes the choice, for messages: "`profile`". */
  readonly setting: string;
  /** Equal for providers that sign in alike. */
  readonly id: string;
  /** The manifests or the repository config say which AWS account or Google project it is. */
  readonly isAccountKnown: boolean;
}

export interface Span extends Position {
  readonly endLine: number;
}

/** A field's value comes, however indirectly, from an attribute of another resource of the same project. */
export interface Use {
  /** `depends_on` for that meta-argument. */
  readonly field: string;
  readonly address: string;
  /** Empty when the whole resource is used. */
  readonly attribute: string;
}

/** What Flux or Argo CD does with an object that leaves the repository. With no field, that is not known. */
export interface Pruning {
  readonly isPruned?: true;
  /** What keeps it in its cluster, as a phrase with code spans. */
  readonly keptBy?: string;
  /** The same for any cluster that its file is deployed to. Advice must hold for all of them. */
  readonly keptAnywhereBy?: string;
}

export interface Lifecycle {
  /** Set in base only, since it depends on both sides. */
  readonly pruning?: Pruning;
  /** Deleting the resource leaves the cloud alone. Names the setting that asks for it, as users write it. */
  readonly retainedBy?: string;
  /** The setting whose unknown value decides whether deleting the resource leaves the cloud alone. */
  readonly unknownRetention?: string;
  /** A flag of the controller that would leave the cloud alone, and is taken to be off. */
  readonly deletedUnless?: string;
  /** Crossplane: `deletionPolicy: Orphan` would not retain it, and only its management policies can. */
  readonly ignoresDeletionPolicy?: true;
  /** Edits to these fields, or with `all` to any, are not applied. A nested path is joined with dots. */
  readonly ignores?: { readonly fields: readonly string[] | "all"; readonly by: string };
  /** The tag keys that the provider leaves to others. A symbol in one stands for any text. */
  readonly ignoredTags?: readonly string[];
  /** Never creates or changes anything: observe-only, or paused. Names the setting. */
  readonly inertBy?: string;
  /** Inert for now, but still the declaration of its access, which an observe-only object is not. */
  readonly paused?: true;
  /** When the cluster refuses an edit, whatever delivers the object deletes it and makes it again. */
  readonly replacesRefused?: true;
  readonly createBeforeDestroy?: true;
  readonly preventDestroy?: true;
  /** Addresses, each with an attribute or not, whose change replaces this resource. */
  readonly replaceTriggers?: readonly Omit<Use, "field">[];
  /** The id in an `import` block aimed at this resource. */
  readonly importId?: string;
}

/** What a Kubernetes object is written with, and a new one beside it needs too. A part that is not known is absent. */
export interface Header {
  readonly apiVersion: string;
  readonly namespace?: string;
  readonly providerConfigRef?: JsonObject;
}

/** One instance of a resource of a supported type, evaluated. Plain data. */
export interface Resource {
  /**
   * Terraform: `module.a["x"].aws_iam_role.r[0]`, unique in its project.
   * Kubernetes: `GROUP/Kind/[namespace/]name`, unique in its cluster; a composed resource has its composite's address,
   * then `#` and its name in the Composition.
   */
  readonly address: string;
  /** The same for every instance of one block or Composition entry, so that one cause gives one finding. */
  readonly block: string;
  readonly dialect: Dialect;
  /** Terraform: `aws_iam_role`. Crossplane: `iam.aws.upbound.io/Role`, without the `.m` of namespaced groups. */
  readonly type: string;
  /** The provider's version as x.y.z. Absent when nothing pins it, and then a current one is assumed. */
  readonly version?: string;
  readonly header?: Header;
  readonly destination: Destination;
  /** Absent when the provider takes the environment's credentials and names no account. */
  readonly credentials?: Credentials;
  /**
   * As the manifest spells them, with nulls dropped: absent, empty and unknown (a symbol) are three different values.
   *
   * Terraform: nested blocks are lists of objects, and are absent when there are none. `tags` includes the provider's
   * `default_tags`. A generated `name` is filled in as its prefix and a `generated` symbol, and a type with a generated
   * id (a KMS key) has that symbol as `id`.
   *
   * Crossplane: `spec.forProvider` over `spec.initProvider`, with Refs and Selectors resolved into their plain fields,
   * and `externalName`: the annotation, else `metadata.name`, or for a generated id a `generated` symbol.
   *
   * ACK and Config Connector: `spec`, with references resolved, and the annotations that decide a claim.
   */
  readonly fields: JsonObject;
  /** Set when some field is sensitive: what the resource evaluates to with a symbol for each sensitive value. */
  readonly redacted?: Pick<Resource, "fields" | "destination">;
  /** By field, the keys that its expression writes twice in one object. Its value holds only the last of each. */
  readonly repeatedKeys?: Readonly<Record<string, readonly string[]>>;
  /** Crossplane fields that are set once and then cached in the cluster, and by what. */
  readonly setOnce?: Readonly<Record<string, "reference" | "initProvider">>;
  /** `count` or `for_each` is a symbol, so this one instance stands for none or many. Holds that symbol. */
  readonly multiplicity?: string;
  /** Its fields or its existence rest on variable defaults that may not be the real values. */
  readonly assumed?: true;
  /** Only copies of it are applied, once someone has finished them. */
  readonly isScaffold?: true;
  /** Something that is not read may add fields, so a required one that is absent is unknown and not missing. */
  readonly incomplete?: true;
  /** For a composed resource, the claim or composite that it is for. `remains` is set in base, if head has that too. */
  readonly owner?: { readonly address: string; readonly file: string; readonly remains?: true };
  readonly lifecycle: Lifecycle;
  readonly uses: readonly Use[];
  /** In the repository, by real path. Inside a downloaded module this is the `module` block that calls it. */
  readonly span: Span;
  /** Where top-level fields are written, or patched. Crossplane also has `metadata.name`. */
  readonly fieldSpans: Readonly<Record<string, Span>>;
}

export function fieldSpan({ fieldSpans }: Resource, field: string | undefined): Span | undefined {
  return field !== undefined && Object.hasOwn(fieldSpans, field) ? fieldSpans[field] : undefined;
}

/** Whether `address` is `prefix`, an instance of it, or something inside it. */
export function isUnder(address: string, prefix: string): boolean {
  return address.startsWith(prefix) && /^$|^[.[#]/.test(address.slice(prefix.length));
}

/** What keeps the resource's object in its cluster once it leaves the repository. A composed one follows its owner. */
export function unprunedBy({ lifecycle, owner }: Resource): string | undefined {
  return owner?.remains ? undefined : lifecycle.pruning?.keptBy;
}

/** `Lifecycle.retainedBy` as a code span. */
export function retentionSetting({ lifecycle: { retainedBy } }: Resource): string | undefined {
  return retainedBy ? `\`${retainedBy.replaceAll("`", "")}\`` : undefined;
}

/** Most resources are one object on both sides, and in a server from one plan to the next. */
export const fieldsText = memoize(({ fields }: Resource) => JSON.stringify(fields));
