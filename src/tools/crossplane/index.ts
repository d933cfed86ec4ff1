import type { Tool } from "../tool.ts";
import { readCrossplane } from "./read.ts";

export const crossplane: Tool = {
  id: "crossplane",
  name: "Crossplane",
  read: readCrossplane,
};
