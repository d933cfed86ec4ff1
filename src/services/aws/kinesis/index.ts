/** The resource policies of Kinesis data streams. A consumer has its own, and is named `STREAM/consumer/NAME:TIME`. */
import type { Kinesis } from "@aws-sdk/client-kinesis";
import { splitObject } from "../../../core/entry.ts";
import { formatArn } from "../../../policy/arn.ts";
import { allPages } from "../../connection/requests.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "stream-policy": true;
  }
}

const STREAM_OR_CONSUMER = /^[\w.-]{1,128}(\/consumer\/[\w.-]{1,128}:\d+)?$/;
/** The answer for a stream that has no policy. */
const NO_POLICY = "{}";

export const kinesis = resourcePolicy<Kinesis, "getResourcePolicy" | "listStreams">({
  id: "kinesis",
  kind: "stream-policy",
  objectType: "stream",
  noun: "Kinesis stream",
  policyName: "the resource policy",
  place: "region",
  form: { needsResource: true, needsArns: true },
  maxSize: 20_480,
  nameInArn: (resource) => splitObject(resource)[1],
  export: "not exported",

  lockout: {
    arn: ({ on }, where) => formatArn({ ...where, service: "kinesis", resource: on }),
    write: "kinesis:PutResourcePolicy",
    read: ["kinesis:GetResourcePolicy"],
    remove: "kinesis:DeleteResourcePolicy",
    needsAllow: false,
    recovery: `Only a principal that the deny spares, or AWS Support, can undo that. ${EXEMPT_ACTOR}, or deny only actions on records.`,
  },

  reader: {
    prefix: "kinesis",
    calls: ["getResourcePolicy", "listStreams"],
    async client(settings) {
      const [{ Kinesis }, { STS }] = await Promise.all([import("@aws-sdk/client-kinesis"), import("../sdk.ts")]);
      // Its own handler speaks only HTTP/2, which emulators and many proxies do not.
      return new Kinesis({ ...settings, requestHandler: new STS(settings).config.requestHandler });
    },
    async list(api) {
      const pages = await allPages(
        (NextToken) => api.listStreams({ NextToken }),
        (page) => page.NextToken,
      );
      return pages.flatMap(({ StreamNames = [] }) => StreamNames);
    },
    async policy(api, name, where) {
      if (!STREAM_OR_CONSUMER.test(name)) return undefined;
      const ResourceARN = formatArn({ ...where, service: "kinesis", resource: `stream/${name}` });
      const text = (await unless(["ResourceNotFound"], api.getResourcePolicy({ ResourceARN })))?.Policy;
      return text === NO_POLICY ? undefined : text;
    },
  },

  types({ policyResource, parentResource }) {
    const policy = policyResource({
      field: "policy",
      namedBy: ["resource_arn"],
      name: (fields) => fields.required("resource_arn").replace(/^arn:.*?:stream\//, ""),
      isStoredAsWritten: true,
    });
    const stream = parentResource({
      namedBy: ["name"],
      name: (fields) => fields.required("name"),
      contents: "its records",
    });
    return {
      terraform: {
        aws_kinesis_resource_policy: { basis: "observed", ...policy, attributes: { id: "{resource_arn}" } },
        aws_kinesis_stream: {
          ...stream,
          attributes: { id: "{arn}", arn: regionalArn("kinesis", "stream/{name}") },
          hasDataSource: true,
        },
      },
      upjet: upjetGroup("kinesis", "aws", { Stream: onlyParent(stream, "name") }),
    };
  },
});
