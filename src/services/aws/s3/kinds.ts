import { splitObject } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { parseArn } from "../../../policy/arn.ts";
import { mayOverlap } from "../../../policy/wildcard.ts";

function mayInclude(bucket: string, resource: string): boolean {
  const arn = parseArn(resource);
  return arn === undefined || mayOverlap(splitObject(arn.resource)[0], splitObject(bucket)[1]);
}

export const S3_KINDS = defineKinds("s3", {
  "s3-policy": {
    nature: "access",
    document: { type: "resource", needsResource: true, needsArns: true, confinedTo: { noun: "bucket", mayInclude } },
    readOnly: true,
    ignoresCase: CASE_SENSITIVE,
  },
  "s3-public-block": { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof S3_KINDS, true> {}
}
