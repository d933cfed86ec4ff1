/** The policies of EventBridge buses. A bus policy owns all the statements, and a permission adds one. */

import type { EventBridge } from "@aws-sdk/client-eventbridge";
import type { Fields } from "../../../core/fields.ts";
import { formatArn } from "../../../policy/arn.ts";
import { allPages } from "../../connection/requests.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { defaultsTo } from "../../dialects/fixed-settings.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";
import { allow, type ConditionRow, localArn, principalOf } from "../resource-policy/statements.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "bus-statement": true;
  }
}

const BUS_NAME = /^[\w./-]{1,256}$/;

const busName = (fields: Fields) => (fields.text("event_bus_name") || "default").replace(/^arn:.*:event-bus\//, "");

function permission(fields: Fields) {
  const conditions = fields
    .blocks("condition")
    .map((block): ConditionRow => [block.required("type"), block.required("key"), block.required("value")]);
  return allow(
    principalOf(fields.required("principal"), fields.destination.partition),
    fields.text("action") || "events:PutEvents",
    localArn(fields, "events", `event-bus/${busName(fields)}`),
    conditions,
  );
}

export const events = resourcePolicy<EventBridge, "describeEventBus" | "listEventBuses">({
  id: "events",
  kind: "bus-statement",
  objectType: "event-bus",
  noun: "event bus",
  policyName: "statement",
  place: "region",
  byStatement: true,
  form: { needsResource: true, needsArns: true },
  maxSize: 10_240,
  export: "not exported",

  lockout: {
    arn: ({ on }, where) => formatArn({ ...where, service: "events", resource: on }),
    write: "events:PutPermission",
    read: ["events:DescribeEventBus"],
    needsAllow: false,
    recovery: `Only a principal that the deny spares can then read the bus. ${EXEMPT_ACTOR}, or deny only \`events:PutEvents\`.`,
  },

  reader: {
    prefix: "events",
    calls: ["describeEventBus", "listEventBuses"],
    client: async (settings) => new (await import("@aws-sdk/client-eventbridge")).EventBridge(settings),
    async list(api) {
      const pages = await allPages(
        (NextToken) => api.listEventBuses({ NextToken, Limit: 100 }),
        (page) => page.NextToken,
      );
      return pages.flatMap(({ EventBuses = [] }) => EventBuses.map(({ Name = "" }) => Name));
    },
    policy: async (api, Name) =>
      BUS_NAME.test(Name) ? (await unless(["ResourceNotFound"], api.describeEventBus({ Name })))?.Policy : undefined,
  },

  types({ policyResource, parentResource, statementResource }) {
    const onBus = { namedBy: ["event_bus_name"], name: busName };
    const policy = policyResource({ ...onBus, field: "policy" });
    const statement = statementResource({ ...onBus, id: "statement_id", field: "principal", statement: permission });
    const bus = parentResource({
      namedBy: ["name"],
      name: (fields) => fields.required("name"),
      contents: "its rules",
      fixed: { event_source_name: defaultsTo("") },
    });
    const references = { eventBusName: externalNameOf("Bus") };
    return {
      terraform: {
        aws_cloudwatch_event_bus_policy: { ...policy, basis: "observed" },
        aws_cloudwatch_event_permission: { basis: "observed", ...statement, blocks: ["condition"] },
        aws_cloudwatch_event_bus: {
          basis: "observed",
          ...bus,
          attributes: { id: "{name}", arn: regionalArn("events", "event-bus/{name}") },
          hasDataSource: true,
        },
      },
      upjet: upjetGroup("cloudwatchevents", "aws", {
        Bus: onlyParent(bus, "name"),
        BusPolicy: { terraform: policy, references },
        Permission: {
          terraform: statement,
          references: { ...references, "condition.value": externalNameOf("Organization", "organizations") },
        },
      }),
    };
  },
});
