/**
 * Where a region's registry copies its images to. An entry's item is the account and the region of a destination, and its
 * value is the prefixes of the repositories that are copied, or `true` for all.
 */
import type { ECR } from "@aws-sdk/client-ecr";
import { groupBy, unique } from "../../../core/collections.ts";
import { declared } from "../../../core/declared.ts";
import { type Entry, keyOf } from "../../../core/entry.ts";
import { isList } from "../../../core/json.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { isAwsAccount, splitPlace } from "../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult } from "../../../core/rule.ts";
import { combined } from "../../../core/rule-results.ts";
import { code, listOf } from "../../../core/text.ts";
import { entryIn, exclusive, placeOf } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { NO_EDGES } from "../../graph.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import { REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { type AwsApi, awsReader } from "../live.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "registry-replica": true;
  }
}

interface Destination {
  readonly account: string;
  readonly region: string;
  /** Empty for every repository. */
  readonly prefixes: readonly string[];
}

const scopeIn = (place: string) => ({ kind: "registry-replica", place, on: "registry/private", item: [] }) as const;

/** Several rules can have one destination. */
function replicas(place: string, destinations: readonly Destination[]): Entry[] {
  return [...groupBy(destinations, ({ account, region }) => `${account} ${region}`).values()].map((rules) => {
    const lists = rules.map(({ prefixes }) => prefixes);
    const copied = lists.some(({ length }) => length === 0) || unique(lists.flat()).sort();
    return entryIn(scopeIn(place), [rules[0].account, rules[0].region], copied);
  });
}

const replication: TerraformType = {
  basis: "observed",
  blocks: ["replication_configuration", "rule", "destination", "repository_filter"],
  edits: {},
  claims(fields) {
    const rules = fields.blocks("replication_configuration").flatMap((block) => block.blocks("rule"));
    const destinations = rules.flatMap((rule) =>
      rule.blocks("destination").map((to) => ({
        account: to.required("registry_id"),
        region: to.required("region"),
        prefixes: rule.blocks("repository_filter").map((filter) => filter.required("filter")),
      })),
    );
    const place = placeOf(fields);
    return [exclusive("replication_configuration", scopeIn(place), replicas(place, destinations))];
  },
};

const api: AwsApi<ECR, "describeRegistry"> = {
  prefix: "ecr",
  calls: ["describeRegistry"],
  client: async (settings) => new (await import("@aws-sdk/client-ecr")).ECR(settings),
};

const reader = awsReader(api, (calls, { place }) => async () => {
  const { rules = [] } = (await calls.describeRegistry({})).replicationConfiguration ?? {};
  const all = rules.flatMap(({ destinations = [], repositoryFilters = [] }) =>
    destinations.map(({ registryId = "", region = "" }) => ({
      account: registryId,
      region,
      prefixes: repositoryFilters.map(({ filter = "" }) => filter),
    })),
  );
  return replicas(place, all);
});

const copiedBy = ({ value }: Entry) =>
  isList(value)
    ? `the ECR repositories that start with ${listOf(
        value.map((prefix) => code(String(prefix))),
        3,
      )}`
    : "every ECR repository";

const leavesAccount = (entry: Entry) => entry.item[0] !== splitPlace(entry).account;

function checkReplicas(context: RuleContext): RuleResult<"cross-account">[] {
  return declared(context, (entry) => entry.kind === "registry-replica" && leavesAccount(entry)).map(
    ({ entry, cause }) => {
      const [owner = ""] = entry.item;
      const was = context.before.get(entry)?.value;
      const isNoWider =
        was === true || (isList(was) && isList(entry.value) && entry.value.every((prefix) => was.includes(prefix)));
      // One subject for what base copies too, so that only a wider filter is new.
      const about = { subject: `${keyOf(entry)} ${isNoWider ? "" : "wider"}`, cause };
      const title = `New images in ${copiedBy(entry)} are replicated to account ${code(owner)}`;
      if (!isAwsAccount(owner) || !isAwsAccount(splitPlace(entry).account))
        return { undecided: [{ ...about, reason: `${title}, which may be another. Give both accounts to check it.` }] };
      const isOwn = context.ownAccounts.includes(owner);
      const detail = `That account's administrators decide who reads the copies, and keep them if the rule is removed. ${isOwn ? "The config names it, so it is taken to be yours." : "Check the id."}`;
      return { violations: [{ ...about, rule: "cross-account", severity: isOwn ? "note" : undefined, title, detail }] };
    },
  );
}

export const ecrReplication: Service = {
  id: "ecr-replication",
  kinds: defineKinds("ecr-replication", {
    "registry-replica": { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  }),
  types: {
    terraform: { aws_ecr_replication_configuration: replication },
    upjet: upjetGroup("ecr", "aws", { ReplicationConfiguration: { terraform: replication } }),
  },
  model: {
    describe: ({ item: [account = "", region = ""] }) => ({
      object: `ECR registry ${code("private")}`,
      what: `replication to account ${code(account)} in ${code(region)}`,
    }),
    requires: () => [],
    affected: ({ item }) => ({ names: item.slice(0, 1) }),
  },
  permissions: {
    grantOf: (entry) =>
      leavesAccount(entry)
        ? { principal: entry.item[0] ?? "", title: "receiver of copies", on: copiedBy(entry) }
        : undefined,
  },
  live: { names: BY_OBJECT_NAME, reader: async () => reader, writer: NO_WRITER },
  graph: NO_EDGES,
  operations: REVIEW_ONLY,
  checks: { limits: [] },
  rules: [
    defineRule({ ids: ["cross-account"], needs: () => [], check: (context) => combined(checkReplicas(context)) }),
  ],
  drift: RESOURCE_POLICY_DRIFT,
  export: "not exported",
  sandbox: "not run",
};
