import type { Project } from "../../tools/project.ts";

/** Whether `address` is `prefix`, an instance of it, or something inside it. */
export function isUnder(address: string, prefix: string): boolean {
  return address.startsWith(prefix) && /^$|^[.[#]/.test(address.slice(prefix.length));
}

/** Terraform moves `a` to `a[0]` by itself when `count` is added, and back when it is removed. */
export function withOtherCount(address: string): string {
  return address.endsWith("[0]") ? address.slice(0, -3) : `${address}[0]`;
}

/** Where a project's addresses are unique. Crossplane objects belong to the cluster, and can move between projects. */
export function addressScopeOf({ tool, id }: Project): string {
  return tool === "terraform" ? id : "cluster";
}
