/** Who may do what in a cluster, and which roles its pods have. */
import { isList } from "../../../core/json.ts";
import { code, listOf } from "../../../core/text.ts";
import { shortName } from "../../../policy/arn.ts";
import type { ServicePermissions } from "../../permissions.ts";
import { clusterName, makesAdministrator, memberOf, ownItem, subjectOf } from "./model.ts";

export const eksPermissions: ServicePermissions = {
  grantOf(entry, other) {
    const { kind, value } = entry;
    const [first = "", , group = ""] = ownItem(entry);
    const held = { principal: memberOf(entry) ?? "", on: clusterName(entry) };
    if (makesAdministrator(entry) === "yes") return { ...held, title: "administrator", level: "all" };
    switch (kind) {
      case "eks-access-entry":
        return { ...held, title: value === "STANDARD" ? "authenticated user" : "node" };
      case "eks-group":
        return { ...held, name: `group ${first}` };
      case "eks-user-name":
        return { ...held, name: `user ${value}` };
      case "eks-access-policy": {
        const within = isList(value) ? `namespace ${listOf(value.map((name) => code(String(name))))} of ` : "";
        return { ...held, name: shortName(first), on: within + held.on };
      }
      case "eks-node-role":
        return { ...held, title: "node", impliedBy: other.within({ ...entry, item: [first] }) };
      case "eks-pod-role":
      case "eks-addon-role":
        return {
          principal: subjectOf(entry),
          name: "sts:AssumeRole",
          level: "act as",
          on: `role ${code(shortName(first))}`,
          ...(value !== true && { condition: "its session policy allows the call" }),
        };
      case "aws-auth-mapping":
        if (group) return { ...held, name: `group ${group}` };
        return value ? { ...held, name: `user ${value}` } : { ...held, title: "authenticated user" };
      default:
        return undefined;
    }
  },
};
