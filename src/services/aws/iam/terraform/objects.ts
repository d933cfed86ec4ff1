import type { Claim } from "../../../../core/claim.ts";
import type { Fields } from "../../../../core/fields.ts";
import { asList, isObject, type Json } from "../../../../core/json.ts";
import { hasSymbol, isSymbol, literalParts, lowerCase } from "../../../../core/symbol.ts";
import { code } from "../../../../core/text.ts";
import { shortName } from "../../../../policy/arn.ts";
import { entryIn, exclusive, replacedBy, scopeOn } from "../../../dialects/terraform.ts";
import type { TerraformType } from "../../../dialects/terraform-schema.ts";
import { resourcePolicyClaim } from "../../policy-rewrites.ts";
import {
  attachment,
  DEFAULT_SESSION_SECONDS,
  iamEntry,
  localPolicyArn,
  type PrincipalType,
  policyObject,
  providerObject,
} from "../model.ts";
import { OIDC_PROVIDER_ATTRIBUTES, pathAttributes, urlWithoutScheme } from "./attributes.ts";
import { checkedName, checkedPolicyArn } from "./names.ts";

const MAX_SESSION_SECONDS = 43_200;
/** Crossplane puts these on everything that it creates. */
const CROSSPLANE_TAGS = ["crossplane-kind", "crossplane-name", "crossplane-providerconfig", "crossplane-namespace"];

export function checkedPath(fields: Fields): string {
  const value = fields.text("path") || "/";
  if (!hasSymbol(value) && !(value.startsWith("/") && value.endsWith("/"))) {
    fields.refuse("path", "does not start and end with a slash", "Write it as `/team/`.");
  }
  return value;
}

function principal(fields: Fields, type: PrincipalType): { on: string; claim: Claim } {
  const on = `${type}/${checkedName(fields, "name", type === "group" ? 128 : 64)}`;
  return {
    on,
    claim: { field: "name", wants: [entryIn(scopeOn(fields, on, type), [], { path: checkedPath(fields) })] },
  };
}

/** Tags are a map, or in the community Crossplane provider a list of pairs. */
function tagPairs(tags: Json): [string, Json | undefined][] {
  if (isObject(tags)) return Object.entries(tags);
  return asList(tags).map((pair) => (isObject(pair) ? [String(pair.key), pair.value] : [String(pair), pair]));
}

function tagClaims(fields: Fields, on: string): Claim[] {
  const tags = fields.raw("tags");
  if (tags === undefined) return [];
  const scope = scopeOn(fields, on, "tag");
  const wants = tagPairs(tags).map(([key, value]) => entryIn(scope, [key], String(value ?? "")));
  return [{ ...exclusive("tags", scope, wants), spares: CROSSPLANE_TAGS.map((key) => entryIn(scope, [key])) }];
}

function boundaryClaim(fields: Fields, on: string): Claim {
  const scope = scopeOn(fields, on, "boundary");
  const arn = fields.text("permissions_boundary");
  const value = arn && localPolicyArn(scope.place, checkedPolicyArn(fields, "permissions_boundary", arn));
  return exclusive("permissions_boundary", scope, value ? [entryIn(scope, [], value)] : []);
}

function settingClaims(fields: Fields, on: string): Claim[] {
  const setting = (field: string, name: string, value: Json | undefined) => {
    const scope = { ...scopeOn(fields, on, "role-setting"), item: [name] };
    return value === undefined ? [] : [exclusive(field, scope, value ? [entryIn(scope, [], value)] : [])];
  };
  const duration = fields.text("max_session_duration");
  const seconds = duration === undefined || hasSymbol(duration) ? duration : Number(duration);
  if (typeof seconds === "number" && !(seconds >= DEFAULT_SESSION_SECONDS && seconds <= MAX_SESSION_SECONDS)) {
    fields.refuse("max_session_duration", "is out of range", "Give 3600 to 43200 seconds.");
  }
  return [
    ...setting("description", "description", fields.text("description")),
    ...setting("max_session_duration", "maxSessionDuration", seconds === DEFAULT_SESSION_SECONDS ? null : seconds),
  ];
}

/** Either list owns its whole set while it is present. A block with no name and no policy stands for none. */
function roleListClaims(fields: Fields, on: string): Claim[] {
  const claims: Claim[] = [];
  const blocks = fields.blocks("inline_policy");
  if (blocks.length > 0) {
    const scope = scopeOn(fields, on, "inline-policy");
    const wants = blocks
      .filter((block) => block.text("name") || block.raw("policy"))
      .map((block) => entryIn(scope, [checkedName(block, "name")], block.document("policy")));
    claims.push(exclusive("inline_policy", scope, wants));
  }
  const arns = fields.texts("managed_policy_arns");
  if (arns) {
    const scope = scopeOn(fields, on, "attachment");
    const wants = arns
      .filter((arn) => arn !== "")
      .map((arn) => attachment(scope.place, on, checkedPolicyArn(fields, "managed_policy_arns", arn)));
    claims.push(exclusive("managed_policy_arns", scope, wants));
  }
  return claims.map((claim) => ({ ...claim, staysWhenOmitted: true }));
}

function issuerUrl(fields: Fields): string {
  const url = fields.required("url");
  const [start = ""] = literalParts(url);
  if (!start.startsWith("https://") && !(hasSymbol(url) && "https://".startsWith(start))) {
    fields.refuse(
      "url",
      `is ${code(url)}, which does not start with \`https://\``,
      "Add the scheme; IAM drops it only afterwards.",
    );
  } else if (url.includes("?") || (!hasSymbol(url) && url.length > 255)) {
    fields.refuse("url", "has a query or is over 255 characters", "Give the issuer's plain URL.");
  }
  return url;
}

function thumbprintClaims(fields: Fields, on: string): Claim[] {
  const thumbprints = fields.texts("thumbprint_list") ?? [];
  if (thumbprints.length === 0) return [];
  const malformed = thumbprints.find((text) => !isSymbol(text) && !/^[0-9a-f]{40}$/i.test(text));
  if (malformed !== undefined) {
    fields.refuse(
      "thumbprint_list",
      `has ${code(malformed)}, which is not 40 hex digits`,
      "Give the SHA-1 without colons.",
    );
  }
  const scope = scopeOn(fields, on, "thumbprint");
  const wants = thumbprints.map((text) => entryIn(scope, [lowerCase(text)]));
  const upper = thumbprints.find((text) => text !== lowerCase(text));
  const perpetualDiff = upper && {
    reason: `IAM stores thumbprint ${code(upper)} in lower case, and the provider compares by case`,
    fix: "Write it in lower case.",
    respell: { from: upper, to: lowerCase(upper) },
  };
  return [
    {
      ...exclusive("thumbprint_list", scope, wants),
      staysWhenOmitted: true,
      perpetualDiff: perpetualDiff || undefined,
    },
  ];
}

export const IAM_OBJECT_TYPES = {
  aws_iam_role: {
    basis: "observed",
    attributes: { ...pathAttributes("role"), unique_id: "{#}" },
    generatedField: "name",
    blocks: ["inline_policy"],
    documents: ["assume_role_policy"],
    fieldTypes: { force_detach_policies: "bool", max_session_duration: "number" },
    tagged: true,
    edits: replacedBy("name", "path"),
    // The refresh puts every live policy into the state, so they are cleared with or without force_detach_policies.
    strips: () => ["attachment", "inline-policy", "instance-profile"],
    claims(fields) {
      const { on, claim } = principal(fields, "role");
      const trust = entryIn(scopeOn(fields, on, "trust"), [], fields.document("assume_role_policy"));
      return [
        claim,
        resourcePolicyClaim("assume_role_policy", trust),
        boundaryClaim(fields, on),
        ...roleListClaims(fields, on),
        ...settingClaims(fields, on),
        ...tagClaims(fields, on),
      ];
    },
  },

  aws_iam_user: {
    basis: "observed",
    attributes: { ...pathAttributes("user"), unique_id: "{#}" },
    fieldTypes: { force_destroy: "bool" },
    tagged: true,
    edits: { name: "renamed" },
    strips: (fields) =>
      fields.mayBeSet("force_destroy") ? ["membership", "attachment", "inline-policy"] : ["membership"],
    claims(fields) {
      const { on, claim } = principal(fields, "user");
      return [claim, boundaryClaim(fields, on), ...tagClaims(fields, on)];
    },
  },

  aws_iam_group: {
    basis: "observed",
    attributes: { ...pathAttributes("group"), unique_id: "{#}" },
    edits: { name: "renamed" },
    claims: (fields) => [principal(fields, "group").claim],
  },

  aws_iam_policy: {
    basis: "observed",
    attributes: { ...pathAttributes("policy"), id: "{arn}", policy_id: "{#}" },
    generatedField: "name",
    nameFromImportId: shortName,
    documents: ["policy"],
    tagged: true,
    edits: replacedBy("name", "path", "description"),
    claims(fields) {
      const { account } = fields.destination;
      const on = policyObject(checkedPath(fields), checkedName(fields, "name"));
      return [
        {
          field: "name",
          wants: [iamEntry("policy", account, on, [], { description: fields.text("description") ?? "" })],
        },
        { field: "policy", wants: [iamEntry("policy-document", account, on, [], fields.document("policy"))] },
        ...tagClaims(fields, on),
      ];
    },
  },

  aws_iam_openid_connect_provider: {
    attributes: OIDC_PROVIDER_ATTRIBUTES,
    overrides: { url: urlWithoutScheme },
    tagged: true,
    edits: replacedBy("url"),
    claims(fields) {
      const on = providerObject(issuerUrl(fields));
      const scope = scopeOn(fields, on, "audience");
      const audiences = (fields.texts("client_id_list") ?? []).map((id) => entryIn(scope, [id]));
      return [
        { field: "url", wants: [iamEntry("oidc-provider", scope.place, on, [])] },
        exclusive("client_id_list", scope, audiences),
        ...thumbprintClaims(fields, on),
        ...tagClaims(fields, on),
      ];
    },
  },
} satisfies Record<string, TerraformType>;
