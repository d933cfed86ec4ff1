import { splitObject } from "../../../core/entry.ts";
import { parseArn, shortName } from "../../../policy/arn.ts";
import { regionOf } from "../../export/module.ts";
import type { Exporter } from "../../export.ts";

export const exporter: Exporter = {
  kinds: ["log-policy"],
  terraform(module) {
    for (const entry of module.inventory.takeAll("log-policy")) {
      const [, name] = splitObject(entry.on);
      const named = parseArn(name) ? { resource_arn: name } : { policy_name: name };
      const attributes = { region: regionOf(entry), ...named, policy_document: module.document(entry) };
      module.add({ type: "aws_cloudwatch_log_resource_policy", name: shortName(name), attributes, holds: [entry] });
    }
  },
};
