import { type Entry, splitObject } from "../../../core/entry.ts";
import { gather, shared } from "../../connection/requests.ts";
import { OutOfReach, outsidePatterns } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import { boundProjects } from "../bound-projects.ts";
import { accountEntry, accountObject, DISABLED, ENABLED, keyEntry, projectOfAccount, statusEntry } from "./model.ts";

export const reader: Reader = {
  calls: ["iam.serviceAccounts.list", "iam.serviceAccountKeys.list"],
  async open(sessions) {
    const projects = boundProjects(sessions);
    const accountsIn = shared((id) => projects.read(id, "service accounts", (reads) => reads.listServiceAccounts()));

    async function entriesIn(id: string, withKeys: boolean, only?: string): Promise<Entry[]> {
      const wanted = (await accountsIn(id)).filter(({ email }) => !only || email === splitObject(only)[1]);
      return gather(wanted, async ({ email, disabled }) => {
        const on = accountObject(email);
        if (!(await projects.mayRead(id, accountEntry(on)))) return [];
        if (!withKeys) return [accountEntry(on), statusEntry(on, disabled ? DISABLED : ENABLED)];
        const { keys = [] } = await projects.read(id, "service account keys", (reads) => reads.listKeys(email));
        return keys.map(({ name }) => keyEntry(on, name));
      });
    }

    return async ({ kind, on }) => {
      const withKeys = kind === "service-account-key";
      if (on === undefined) return gather(await projects.ids(), (id) => entriesIn(id, withKeys));
      const id = projectOfAccount(on);
      if (id === undefined) throw new OutOfReach("offline-only", "the account's name does not tell its project");
      if (!(await projects.mayRead(id, { kind, on }))) throw outsidePatterns();
      return entriesIn(id, withKeys, on);
    };
  },
};
