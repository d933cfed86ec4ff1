/** SQS queue policies. */

import type { SQS } from "@aws-sdk/client-sqs";
import { splitObject } from "../../../core/entry.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { lastPart } from "../../../core/text.ts";
import { allPages } from "../../connection/requests.ts";
import { defaultsTo } from "../../dialects/fixed-settings.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "queue-policy": true;
  }
}

const QUEUE_NAME = /^[\w-]{1,80}(\.fifo)?$/;
const NO_QUEUE = ["QueueDoesNotExist"];

/** Only the name that ends a queue's URL is ever used, so the name stands in for it. */
const QUEUE_URL: ReferenceTarget = {
  kind: "Queue",
  attribute: "url",
  value: (queue) => queue.field("name") ?? queue.externalName(),
};

export const sqs = resourcePolicy<SQS, "getQueueAttributes" | "getQueueUrl" | "listQueues">({
  id: "sqs",
  kind: "queue-policy",
  objectType: "queue",
  noun: "SQS queue",
  policyName: "the queue policy",
  place: "region",
  form: { needsResource: false, needsArns: false },
  maxSize: 8192,
  actsOnObject: ({ templates }) => templates.some((template) => template.includes(":sqs:")),
  export: "not exported",

  lockout: {
    arn: ({ on }, { partition, region, account }) => `arn:${partition}:sqs:${region}:${account}:${splitObject(on)[1]}`,
    write: "sqs:SetQueueAttributes",
    read: ["sqs:GetQueueAttributes"],
    needsAllow: false,
    recovery: `Only a principal that the deny spares, or the account's root user, can undo that. ${EXEMPT_ACTOR}, or deny only actions on messages.`,
  },

  reader: {
    prefix: "sqs",
    calls: ["getQueueAttributes", "getQueueUrl", "listQueues"],
    // By default the SDK sends a request to whichever host the queue's URL names.
    client: async (settings) =>
      new (await import("@aws-sdk/client-sqs")).SQS({ ...settings, useQueueUrlAsEndpoint: false }),
    async list(api) {
      const pages = await allPages(
        (NextToken) => api.listQueues({ NextToken, MaxResults: 1000 }),
        (page) => page.NextToken,
      );
      return pages.flatMap(({ QueueUrls = [] }) => QueueUrls.map(lastPart));
    },
    async policy(api, QueueName) {
      if (!QUEUE_NAME.test(QueueName)) return undefined;
      const queue = await unless(NO_QUEUE, api.getQueueUrl({ QueueName }));
      if (!queue) return undefined;
      const request = api.getQueueAttributes({ QueueUrl: queue.QueueUrl, AttributeNames: ["Policy"] });
      return (await unless(NO_QUEUE, request))?.Attributes?.Policy;
    },
  },

  types({ policyResource, parentResource }) {
    const policy = policyResource({
      field: "policy",
      namedBy: ["queue_url"],
      name: (fields) => lastPart(fields.required("queue_url")),
    });
    const parent = {
      field: "policy",
      namedBy: ["name"],
      contents: "its messages",
      fixed: { fifo_queue: defaultsTo("false") },
    };
    const queue = parentResource({ ...parent, name: (fields) => fields.required("name") });
    // With no `name`, upjet knows a queue only by its external name, which is its URL.
    const upjetQueue = parentResource({
      ...parent,
      name: (fields) => fields.text("name") || lastPart(fields.required("id")),
    });
    return {
      terraform: {
        aws_sqs_queue_policy: { basis: "observed", ...policy, attributes: { id: "{queue_url}" } },
        aws_sqs_queue: {
          basis: "observed",
          ...queue,
          attributes: {
            id: "{url}",
            url: "https://sqs.{region}.{dns_suffix}/{account}/{name}",
            arn: regionalArn("sqs", "{name}"),
          },
          hasDataSource: true,
          generatedField: "name",
          nameFromImportId: lastPart,
        },
      },
      upjet: upjetGroup("sqs", "aws", {
        Queue: { terraform: upjetQueue, externalName: "id", cloudAssignsId: true },
        QueuePolicy: { terraform: policy, references: { queueUrl: QUEUE_URL } },
      }),
    };
  },
});
