/**
 * The access policies of OpenSearch Service domains. An Elasticsearch domain is one too, under the API's older name.
 *
 * AWS advises an open policy for a domain in a VPC, where security groups decide who can connect. So whether a domain is in
 * one is a second entry, and the policy of such a domain is not reported as exposure.
 */

import type { OpenSearch } from "@aws-sdk/client-opensearch";
import type { Entry, Slot } from "../../../core/entry.ts";
import { splitObject } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import { documentValue } from "../../../core/json.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { gather, shared } from "../../connection/requests.ts";
import {
  differs,
  inBlock,
  keptWhenOmitted,
  type SettingTest,
  turnsOff,
  withFixedSettings,
} from "../../dialects/fixed-settings.ts";
import { regionalArn, type TerraformType } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import type { Service } from "../../service.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { type AwsApi, awsReader } from "../live.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import type { TypeBuilders } from "../resource-policy/types.ts";
import { cannotUpgrade, encryption, FIRST_VERSION } from "./versions.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "domain-policy": true;
    "domain-vpc": true;
  }
}

const DOMAIN_NAME = /^[a-z][a-z\d-]{2,27}$/;

const inVpc = ({ place, on }: Pick<Slot, "place" | "on">): Entry => ({
  kind: "domain-vpc",
  place,
  on,
  item: [],
  value: true,
});

const api: AwsApi<OpenSearch, "describeDomain" | "listDomainNames"> = {
  prefix: "es",
  calls: ["describeDomain", "listDomainNames"],
  client: async (settings) => new (await import("@aws-sdk/client-opensearch")).OpenSearch(settings),
};

const reader = awsReader(api, (calls, { place, reach }) => {
  const read = shared(async (DomainName): Promise<Entry[]> => {
    if (!DOMAIN_NAME.test(DomainName)) return [];
    const found = await unless(["ResourceNotFound"], calls.describeDomain({ DomainName }));
    const { AccessPolicies: text, VPCOptions } = found?.DomainStatus ?? {};
    const domain = { place, on: `domain/${DomainName}`, item: [] };
    return [
      ...(text ? [{ ...domain, kind: "domain-policy" as const, value: documentValue(text) }] : []),
      ...(VPCOptions?.SubnetIds?.length ? [inVpc(domain)] : []),
    ];
  });
  const list = async () =>
    ((await calls.listDomainNames({})).DomainNames ?? []).map(({ DomainName = "" }) => DomainName);
  return async ({ on }) => gather(on === undefined ? (await list()).filter(reach.allows) : [splitObject(on)[1]], read);
});

/** An OpenSearch Domain has its name in a field, and an Elasticsearch one as its external name. */
const DOMAIN: ReferenceTarget = {
  kind: "Domain",
  attribute: "name",
  value: (domain) => domain.field("domainName") ?? domain.externalName(),
};

/** An unknown block may stand for none. */
const hasVpc = (fields: Fields) => fields.blocks("vpc_options").some(({ isUnknown }) => !isUnknown);

const FIXED_BLOCKS = {
  vpc_options: differs(hasVpc),
  encrypt_at_rest: encryption({ kms_key_id: keptWhenOmitted() }),
  node_to_node_encryption: encryption(),
};

const leavesDualStack: SettingTest = (before, after, field) =>
  before.text(field) === "dualstack" && keptWhenOmitted()(before, after, field);

function types({ policyResource, parentResource, scopeOf }: TypeBuilders): ServiceTypes {
  const named = {
    field: "access_policies",
    namedBy: ["domain_name"],
    name: (fields: Fields) => fields.required("domain_name"),
    isStoredAsWritten: true,
  } as const;
  const policy = policyResource(named);
  // Under the newer name `domain_name` forces no replacement, so the old domain keeps its policy.
  const leakingPolicy: TerraformType = { ...policy, basis: "observed", edits: { domain_name: "leaked" } };
  const parent = parentResource({ ...named, contents: "its indexes", fixed: FIXED_BLOCKS });
  const vpcClaims = (fields: Fields) =>
    hasVpc(fields) ? [{ field: "vpc_options", wants: [inVpc(scopeOf(fields, named))] }] : [];
  const withoutPolicy = { ...parent, claims: vpcClaims };
  const domain: TerraformType = {
    ...parent,
    claims: (fields) => [...parent.claims(fields), ...vpcClaims(fields)],
    blocks: [...Object.keys(FIXED_BLOCKS), "advanced_security_options"],
    attributes: { id: "{arn}", arn: regionalArn("es", "domain/{domain_name}") },
    hasDataSource: true,
  };
  const references = { domainName: DOMAIN };
  return {
    terraform: {
      aws_opensearch_domain: withFixedSettings(
        { ...domain, basis: "observed" },
        {
          ip_address_type: leavesDualStack,
          engine_version: cannotUpgrade(),
          advanced_security_options: inBlock({ enabled: turnsOff }),
        },
      ),
      aws_opensearch_domain_policy: leakingPolicy,
      aws_elasticsearch_domain: withFixedSettings(domain, {
        elasticsearch_version: cannotUpgrade(FIRST_VERSION),
        advanced_security_options: inBlock({ enabled: keptWhenOmitted("false") }),
      }),
      aws_elasticsearch_domain_policy: policy,
    },
    upjet: {
      ...upjetGroup("opensearch", "aws", {
        Domain: { ...onlyParent(withoutPolicy), cloudAssignsId: true },
        DomainPolicy: { terraform: leakingPolicy, references },
      }),
      ...upjetGroup("elasticsearch", "aws", {
        Domain: onlyParent(withoutPolicy, "domain_name"),
        DomainPolicy: { terraform: policy, references },
      }),
    },
  };
}

const policies = resourcePolicy({
  id: "es",
  kind: "domain-policy",
  objectType: "domain",
  noun: "OpenSearch domain",
  policyName: "the access policy",
  place: "region",
  form: { needsResource: false, needsArns: true },
  maxSize: 102_400,
  actsOnObject: ({ name }) => name.startsWith("ES"),
  export: "not exported",
  lockout: { none: "the policy governs requests to the domain's own endpoint, and not its configuration" },
  whyPublic:
    "The domain is not known to be in a VPC, so only its fine-grained access control, if it has that, keeps strangers out. Unless that is meant, name the principals or add a condition on `aws:SourceIp`.",
  reader: async () => reader,
  types,
});

export const openSearch: Service = {
  ...policies,
  kinds: {
    ...policies.kinds,
    ...defineKinds("es", {
      "domain-vpc": { nature: "detail", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
    }),
  },
  model: {
    ...policies.model,
    describe: (slot) => ({
      ...policies.model.describe(slot),
      ...(slot.kind === "domain-vpc" && { what: "the VPC endpoint" }),
    }),
    affected: (entry, states) => (entry.kind === "domain-vpc" ? { names: [] } : policies.model.affected(entry, states)),
  },
  checks: {
    ...policies.checks,
    isExposureBlocked: ({ after }, policy) => after.get(inVpc(policy)) !== undefined,
    assumption: ({ after: policy }, { after }) =>
      policy?.kind === "domain-policy" && after.get(inVpc(policy))
        ? "The security groups of a search domain in a VPC are not read, and are taken to keep out whoever its policy is open to."
        : undefined,
    exposureNeeds: ({ focus }) => focus.filter(({ kind }) => kind === "domain-policy").map(inVpc),
  },
};
