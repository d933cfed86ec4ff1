import { gather, shared } from "../../connection/requests.ts";
import { OutOfReach } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import { boundProjects } from "../bound-projects.ts";
import { DISABLED, permissionEntry, projectOfRole, roleEntry, roleName } from "./model.ts";

/** A deleted role is not listed. It counts as missing, since the provider undeletes one that it is to create. */
export const reader: Reader = {
  calls: ["iam.roles.list"],
  async open(sessions) {
    const projects = boundProjects(sessions);
    const rolesIn = shared(async (id) => {
      const roles = await projects.read(id, "custom roles", (reads) => reads.listRoles());
      return roles.flatMap(({ name, stage, includedPermissions = [] }) => [
        roleEntry(name),
        ...(stage === DISABLED ? [] : includedPermissions.map((permission) => permissionEntry(name, permission))),
      ]);
    });
    return async ({ on }) => {
      if (on === undefined) return gather(await projects.ids(), rolesIn);
      const id = projectOfRole(roleName({ on }));
      if (id === undefined) throw new OutOfReach("offline-only", "Latchkey does not read an organization's roles live");
      return rolesIn(id);
    };
  },
};
