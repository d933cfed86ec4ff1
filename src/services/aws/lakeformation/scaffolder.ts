/** The empty Glue databases and tables that example tests grant on. Their labels are Glue parameters. */

import { UserError } from "../../../core/errors.ts";
import { splitPlace } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import { allPages, gather } from "../../connection/requests.ts";
import type { Labelled, ScaffoldCalls, Scaffolder } from "../../connection/scaffolding.ts";
import type { Sessions } from "../../connection/sessions.ts";
import { outsidePatterns, unless } from "../../failure.ts";
import { callsOf } from "../calls.ts";

interface Database {
  readonly type: "database";
  readonly place: string;
  readonly name: string;
}

interface Table {
  readonly type: "table";
  readonly place: string;
  readonly database: string;
  readonly name: string;
  readonly columns?: readonly string[];
}

declare module "../../connection/scaffolding.ts" {
  interface Scaffolds {
    database: Database;
    table: Table;
  }
}

export const GLUE_CALLS = [
  "createDatabase",
  "createTable",
  "deleteDatabase",
  "deleteTable",
  "getDatabase",
  "getDatabases",
  "getTable",
  "getTables",
] as const;

export const scaffolder: Scaffolder = {
  callsFor: (sessions, scaffold) =>
    scaffold.type === "database" || scaffold.type === "table" ? glueCalls(sessions, scaffold) : undefined,
  find: async (sessions, where, label) => ("place" in where ? labelledGlue(sessions, where.place, label) : []),
};

async function glueIn(sessions: Sessions, place: string) {
  const { account, region } = splitPlace({ place });
  const session = await sessions.aws(account);
  const sdk = await import("@aws-sdk/client-glue");
  return { ...session, glue: callsOf("glue", new sdk.Glue(session.settings(region)), GLUE_CALLS, session.pacer) };
}

async function labelledGlue(sessions: Sessions, place: string, label: string): Promise<Labelled[]> {
  const { glue, reach } = await glueIn(sessions, place);
  const pages = await allPages(
    (NextToken) => glue.getDatabases({ NextToken }),
    (page) => page.NextToken,
  );
  const databases = pages
    .flatMap(({ DatabaseList = [] }) => DatabaseList)
    .filter(({ Name = "", Parameters }) => Parameters?.[label] && reach.allows(Name));
  return gather(databases, async ({ Name: database = "", Parameters = {} }) => {
    const { TableList = [] } = await glue.getTables({ DatabaseName: database });
    const tables = TableList.map(({ Name: name = "", Parameters: labels = {} }): Labelled => {
      return { scaffold: { type: "table", place, database, name }, labels };
    });
    return [{ scaffold: { type: "database", place, name: database }, labels: Parameters }, ...tables];
  });
}

async function glueCalls(sessions: Sessions, scaffold: Database | Table): Promise<ScaffoldCalls> {
  const { glue, reach } = await glueIn(sessions, scaffold.place);
  const Name = scaffold.name;
  const DatabaseName = scaffold.type === "table" ? scaffold.database : Name;
  if (!reach.allows(DatabaseName)) throw outsidePatterns();
  const ifFound = <T>(result: Promise<T>) => unless(["EntityNotFound"], result);
  if (scaffold.type === "table") {
    const StorageDescriptor = { Columns: (scaffold.columns ?? []).map((column) => ({ Name: column, Type: "string" })) };
    return {
      labels: () => ifFound(glue.getTable({ DatabaseName, Name }).then(({ Table }) => Table?.Parameters ?? {})),
      create: (Parameters) =>
        unless(
          ["AlreadyExists"],
          glue.createTable({ DatabaseName, TableInput: { Name, Parameters, StorageDescriptor } }),
        ),
      delete: () => ifFound(glue.deleteTable({ DatabaseName, Name })),
    };
  }
  return {
    labels: () => ifFound(glue.getDatabase({ Name }).then(({ Database }) => Database?.Parameters ?? {})),
    create: (Parameters) => unless(["AlreadyExists"], glue.createDatabase({ DatabaseInput: { Name, Parameters } })),
    async delete() {
      // Glue would drop the tables along with it.
      const { TableList = [] } = await glue.getTables({ DatabaseName });
      if (TableList.length > 0) throw new UserError(`Database ${code(Name)} still has tables, so it was not deleted.`);
      await ifFound(glue.deleteDatabase({ Name }));
    },
  };
}
