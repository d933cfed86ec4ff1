import type { Service } from "../../service.ts";
import { LOGS_KINDS } from "./kinds.ts";
import { logsModel } from "./model.ts";

export const logs: Service = {
  id: "logs",
  kinds: LOGS_KINDS,
  model: logsModel,
  rules: [],
};
