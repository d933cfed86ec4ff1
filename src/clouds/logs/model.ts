import { type Entry, splitObject } from "../../access/entry.ts";
import type { Json } from "../../access/json.ts";
import { code } from "../../access/text.ts";
import { affectedByDocument } from "../iam/affected.ts";
import type { ServiceModel } from "../model.ts";

/** A CloudWatch Logs resource policy. The place is `ACCOUNT/REGION`, and `name` is its own or its log group's ARN. */
export function logPolicy(place: string, name: string, document: Json): Entry {
  return { kind: "log-policy", place, on: `log-policy/${name}`, item: [], value: document };
}

export const logsModel: ServiceModel = {
  describe: ({ on }) => ({ object: `log resource policy ${code(splitObject(on)[1])}`, what: "the document" }),
  requires: () => [],
  affected: affectedByDocument,
};
