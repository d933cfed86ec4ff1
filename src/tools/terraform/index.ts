import type { Tool } from "../tool.ts";
import { readTerraform } from "./read.ts";

export const terraform: Tool = {
  id: "terraform",
  name: "Terraform",
  read: readTerraform,
};
