import type { Entry, Slot } from "../access/entry.ts";
import { KINDS, type Service } from "../access/kinds.ts";
import { googleModel } from "./google/model.ts";
import { iamModel } from "./iam/model.ts";
import { kmsModel } from "./kms/model.ts";
import { lakeModel } from "./lakeformation/model.ts";
import type { Description, ServiceModel } from "./model.ts";
import { s3Model } from "./s3/model.ts";

const MODELS: Record<Service, ServiceModel> = {
  iam: iamModel,
  lakeformation: lakeModel,
  google: googleModel,
  s3: s3Model,
  kms: kmsModel,
};

export function describe(slot: Slot): Description {
  return MODELS[KINDS[slot.kind].service].describe(slot);
}

/** "`AmazonS3FullAccess` on role `reports`", or just "role `reports`" for the object itself. */
export function phrase(slot: Slot): string {
  const { object, what } = describe(slot);
  return KINDS[slot.kind].nature === "object" ? object : `${what} on ${object}`;
}

export function requires(entry: Entry): Slot[] {
  return MODELS[KINDS[entry.kind].service].requires(entry);
}
