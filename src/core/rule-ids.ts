export type Family =
  "non-detaching" | "collateral" | "perpetual-diff" | "lockout" | "invalid" | "ineffective" | "exposure";

export const SEVERITIES = ["error", "warning", "note"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface RuleIdInfo {
  readonly family: Family;
  /** A finding can be milder than this, when it depends on an assumption or can go either way. */
  readonly severity: Severity;
  readonly summary: string;
}

const rule = (family: Family, severity: Severity, summary: string): RuleIdInfo => ({ family, severity, summary });

export const RULE_IDS = {
  "edit-leaks": rule("non-detaching", "error", "An edit makes the new grant and forgets the old one"),
  "edit-ignored": rule("non-detaching", "error", "An edit is ignored, so the old access stays"),
  "edit-refused": rule("non-detaching", "error", "An edit is refused, so the old access stays"),
  "field-unmanaged": rule("non-detaching", "error", "Omitting a field stops managing its access"),
  "deletion-keeps": rule("non-detaching", "error", "Deleting a resource revokes nothing"),
  retained: rule("non-detaching", "warning", "The manifests ask for access to be left in place"),
  "open-to-iam": rule("non-detaching", "warning", "A Lake Formation revoke leaves its target open through IAM"),
  "thumbprint-left": rule("non-detaching", "note", "A thumbprint removed from the code stays"),
  "still-declared": rule("collateral", "error", "Access that head still declares is removed"),
  "undeclared-stripped": rule("collateral", "error", "Access that the manifests never declared is removed"),
  "parent-recreated": rule("collateral", "error", "Recreating an object drops the access that hangs on it"),
  "writers-fight": rule("perpetual-diff", "error", "Two resources undo each other's writes"),
  "never-reads-back": rule("perpetual-diff", "error", "The cloud never returns what was written"),
  "unstable-value": rule("perpetual-diff", "error", "A value is new on every plan"),
  "bucket-lockout": rule("lockout", "error", "An actor can no longer set a bucket's access"),
  "google-iam-lockout": rule("lockout", "error", "An actor can no longer set a Google IAM policy"),
  "lake-admin-lockout": rule("lockout", "warning", "An actor stops being a Lake Formation administrator"),
  "iam-lockout": rule("lockout", "error", "An actor loses its own IAM rights"),
  "trust-lockout": rule("lockout", "error", "An actor's role can no longer be assumed as before"),
  "resource-policy-lockout": rule("lockout", "error", "A resource policy shuts out its manager"),
  "cluster-lockout": rule("lockout", "warning", "An actor loses its access to an EKS cluster"),
  "bad-field": rule("invalid", "error", "A field is missing, or has a value that the cloud refuses"),
  "immutable-field": rule("invalid", "error", "A field cannot be changed in place"),
  "missing-object": rule("invalid", "error", "A grant needs an object that does not exist"),
  "already-exists": rule("invalid", "error", "A new object's name is taken"),
  "delete-conflict": rule("invalid", "error", "An object cannot be deleted"),
  "dependency-cycle": rule("invalid", "error", "Resources wait for one another, so nothing is applied"),
  "manage-refused": rule("invalid", "error", "A Terraform root with remote state is in manage mode"),
  quota: rule("invalid", "error", "A quota is exceeded"),
  "document-size": rule("invalid", "error", "A policy is too long"),
  "malformed-policy": rule("invalid", "error", "A policy is not well formed"),
  "missing-principal": rule("invalid", "error", "A policy or grant names a principal that does not exist"),
  "actor-lacks-rights": rule("invalid", "error", "The actor may not make this change"),
  "wrong-permission": rule("invalid", "error", "The target does not take this permission"),
  "uniform-access": rule("invalid", "error", "The change conflicts with the bucket's uniform access setting"),
  "public-access-prevention": rule("invalid", "error", "A public grant meets public access prevention"),
  "edit-without-effect": rule("ineffective", "error", "A new grant is never made"),
  "unknown-action": rule("ineffective", "error", "A policy names an action that does not exist"),
  "action-resource-mismatch": rule("ineffective", "error", "An action cannot apply to the resources named"),
  "bad-condition": rule("ineffective", "error", "A condition never holds, or always does"),
  "bad-resource": rule("ineffective", "error", "A resource's ARN matches nothing"),
  "bad-principal": rule("ineffective", "warning", "A principal cannot use what it is allowed"),
  "bad-variable": rule("ineffective", "error", "A policy variable is never filled in"),
  "repeated-key": rule("ineffective", "warning", "A policy has one key twice, and loses the first"),
  "public-access": rule("exposure", "warning", "Something becomes public"),
  administrator: rule("exposure", "warning", "Someone becomes administrator of an account or project"),
  escalation: rule("exposure", "warning", "Someone gains a path to administrator"),
  guard: rule("exposure", "error", "Someone gains access that a guard in the config forbids"),
  "open-trust": rule("exposure", "warning", "A role trusts any account or any OIDC subject"),
  "cross-account": rule("exposure", "warning", "A resource is opened to another account"),
  "weaker-passwords": rule("exposure", "warning", "An account's password policy becomes less strict"),
} satisfies Record<string, RuleIdInfo>;

export type RuleId = keyof typeof RULE_IDS;
