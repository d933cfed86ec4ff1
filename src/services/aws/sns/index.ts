/** SNS topic policies. A topic always has one, and the default, which admits only its own account, counts as none. */

import type { SNS } from "@aws-sdk/client-sns";
import { splitObject } from "../../../core/entry.ts";
import { splitPlace } from "../../../core/places.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { formatArn, parseArn } from "../../../policy/arn.ts";
import { parsePolicy } from "../../../policy/document.ts";
import { allPages } from "../../connection/requests.ts";
import { defaultsTo } from "../../dialects/fixed-settings.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "topic-policy": true;
  }
}

const TOPIC_NAME = /^[\w-]{1,256}(\.fifo)?$/;

const topicName = (arn: string) => parseArn(arn)?.resource ?? arn;

const TOPIC_ARN: ReferenceTarget = {
  kind: "Topic",
  attribute: "arn",
  value: (topic) => formatArn({ ...topic.destination(), service: "sns", resource: topic.externalName() }),
};

export const sns = resourcePolicy<SNS, "getTopicAttributes" | "listTopics">({
  id: "sns",
  kind: "topic-policy",
  objectType: "topic",
  noun: "SNS topic",
  policyName: "the topic policy",
  place: "region",
  form: { needsResource: false, needsArns: false },
  maxSize: 30_720,
  actsOnObject: ({ templates }) => templates.some((template) => template.includes(":sns:")),
  export: "not exported",

  isDefault(entry) {
    const [only, ...others] = parsePolicy(entry.value).statements;
    const [owner] = only?.conditions.find(({ key }) => /^aws:Source(Owner|Account)$/i.test(key))?.values ?? [];
    return others.length === 0 && only?.sid === "__default_statement_ID" && owner === splitPlace(entry).account;
  },

  lockout: {
    arn: ({ on }, where) => formatArn({ ...where, service: "sns", resource: splitObject(on)[1] }),
    write: "sns:SetTopicAttributes",
    read: ["sns:GetTopicAttributes"],
    needsAllow: false,
    recovery: `Only a principal that the deny spares, or AWS Support, can undo that. ${EXEMPT_ACTOR}, or deny only \`sns:Publish\` and \`sns:Subscribe\`.`,
  },

  reader: {
    prefix: "sns",
    calls: ["getTopicAttributes", "listTopics"],
    client: async (settings) => new (await import("@aws-sdk/client-sns")).SNS(settings),
    async list(api) {
      const pages = await allPages(
        (NextToken) => api.listTopics({ NextToken }),
        (page) => page.NextToken,
      );
      return pages.flatMap(({ Topics = [] }) => Topics.map(({ TopicArn = "" }) => topicName(TopicArn)));
    },
    async policy(api, name, where) {
      if (!TOPIC_NAME.test(name)) return undefined;
      const TopicArn = formatArn({ ...where, service: "sns", resource: name });
      return (await unless(["NotFound"], api.getTopicAttributes({ TopicArn })))?.Attributes?.Policy;
    },
  },

  types({ policyResource, parentResource }) {
    const policy = policyResource({
      field: "policy",
      namedBy: ["arn"],
      name: (fields) => topicName(fields.required("arn")),
    });
    const topic = parentResource({
      field: "policy",
      namedBy: ["name"],
      name: (fields) => fields.required("name"),
      contents: "its subscriptions",
      fixed: { fifo_topic: defaultsTo("false") },
    });
    return {
      terraform: {
        aws_sns_topic_policy: { basis: "observed", ...policy, attributes: { id: "{arn}" } },
        aws_sns_topic: {
          basis: "observed",
          ...topic,
          attributes: { id: "{arn}", arn: regionalArn("sns", "{name}"), owner: "{account}" },
          generatedField: "name",
          nameFromImportId: topicName,
          hasDataSource: true,
        },
      },
      upjet: upjetGroup("sns", "aws", {
        Topic: { terraform: topic, externalName: "name", observed: { arn: TOPIC_ARN.value } },
        TopicPolicy: { terraform: policy, references: { arn: TOPIC_ARN } },
      }),
    };
  },
});
