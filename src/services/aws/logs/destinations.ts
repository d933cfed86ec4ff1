/** The access policy of a CloudWatch Logs destination, which says who may subscribe log groups to it. */
import type { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { allPages } from "../../connection/requests.ts";
import { regionalArn, type TerraformType } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import type { Calls } from "../calls.ts";
import { resourcePolicy } from "../resource-policy/index.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "destination-policy": true;
  }
}

/** The documents by name. */
async function policies(api: Calls<CloudWatchLogs, "describeDestinations">, DestinationNamePrefix?: string) {
  const pages = await allPages(
    (nextToken) => api.describeDestinations({ DestinationNamePrefix, nextToken }),
    (page) => page.nextToken,
  );
  const all = pages.flatMap(({ destinations = [] }) => destinations);
  return new Map(all.map(({ destinationName = "", accessPolicy }) => [destinationName, accessPolicy]));
}

export const logDestinations = resourcePolicy<CloudWatchLogs, "describeDestinations">({
  id: "log-destinations",
  kind: "destination-policy",
  objectType: "destination",
  noun: "log destination",
  policyName: "the access policy",
  place: "region",
  form: { needsResource: false, needsArns: true },
  maxSize: 5120,
  lockout: { none: "the policy governs subscriptions, and not its own replacement" },
  export: "not exported",

  reader: {
    prefix: "logs",
    calls: ["describeDestinations"],
    client: async (settings) => new (await import("@aws-sdk/client-cloudwatch-logs")).CloudWatchLogs(settings),
    list: async (api) => [...(await policies(api)).keys()],
    policy: async (api, name) => (await policies(api, name)).get(name),
  },

  types({ policyResource, parentResource }) {
    const written = policyResource({
      field: "access_policy",
      namedBy: ["destination_name"],
      name: (fields) => fields.required("destination_name"),
      isStoredAsWritten: true,
    });
    // The API cannot take a policy off a destination, so the provider's delete makes no call.
    const policy: TerraformType = {
      ...written,
      claims: (fields) => written.claims(fields).map((claim) => ({ ...claim, onDelete: "nothing" })),
    };
    const destination = parentResource({
      namedBy: ["name"],
      name: (fields) => fields.required("name"),
      contents: "its subscriptions",
    });
    return {
      terraform: {
        aws_cloudwatch_log_destination: {
          ...destination,
          attributes: { id: "{name}", arn: regionalArn("logs", "destination:{name}") },
        },
        aws_cloudwatch_log_destination_policy: {
          ...policy,
          basis: "observed",
          attributes: { id: "{destination_name}" },
        },
      },
      upjet: upjetGroup("cloudwatchlogs", "aws", {
        Destination: onlyParent(destination, "name"),
        DestinationPolicy: { terraform: policy, externalName: "destination_name" },
      }),
    };
  },
});
