import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Libsql from "libsql";
import { afterAll } from "vitest";
import { releasedStore } from "./released/suite.ts";

const folder = mkdtempSync(join(tmpdir(), "latchkey-released-"));
afterAll(() => rmSync(folder, { recursive: true }));

await releasedStore("sqlite", (dump) => {
  const path = join(folder, "latchkey.db");
  const file = new Libsql(path);
  file.exec(`begin; ${dump} commit`);
  const names = file.prepare("select name from sqlite_master where type = 'table'").all();
  const tables = Object.fromEntries(names.map(({ name }) => [name, file.prepare(`select * from ${name}`).all()]));
  file.close();
  return { env: { LATCHKEY_STORE: path }, tables };
});
