import { type Entry, splitObject } from "../../../core/entry.ts";
import type { Json } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import type { ServiceModel } from "../../service.ts";
import { affectedByDocument } from "../iam/affected.ts";

/** A CloudWatch Logs resource policy. The place is `ACCOUNT/REGION`, and `name` is its own or its log group's ARN. */
export function logPolicy(place: string, name: string, document: Json): Entry {
  return { kind: "log-policy", place, on: `log-policy/${name}`, item: [], value: document };
}

export const logsModel: ServiceModel = {
  describe: ({ on }) => ({ object: `log resource policy ${code(splitObject(on)[1])}`, what: "the document" }),
  requires: () => [],
  affected: affectedByDocument,
};
