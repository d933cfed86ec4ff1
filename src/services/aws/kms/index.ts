import type { Service } from "../../service.ts";
import { KMS_KINDS } from "./kinds.ts";
import { kmsModel } from "./model.ts";

export const kms: Service = {
  id: "kms",
  kinds: KMS_KINDS,
  model: kmsModel,
  rules: [],
};
