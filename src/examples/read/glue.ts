import type { Overrides } from "../../config/projects.ts";
import { groupBy, unique } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { regionalPlace } from "../../core/places.ts";
import { lowerCase } from "../../core/symbol.ts";
import { code } from "../../core/text.ts";
import { ALL_TABLES, SETTINGS, targetOf } from "../../services/aws/lakeformation/model.ts";
import type { Scaffold } from "../../services/connection/scaffolding.ts";
import { declaredEntries } from "../../tools/claims.ts";
import { writtenExternalName } from "../../tools/crossplane/identity.ts";
import { managedType } from "../../tools/crossplane/kinds.ts";
import { labelsOf, nameOf } from "../../tools/kubernetes/metadata.ts";
import { describe, type KubeObject } from "../../tools/kubernetes/objects.ts";
import { hasAll, listAt, objectAt, textAt } from "../../tools/kubernetes/tree.ts";
import type { ParsedProject } from "../../tools/project.ts";

const isOfKind = (kind: string) => (object: KubeObject) => {
  const type = managedType(object.value);
  return type?.service === "glue" && type.kind === kind;
};
const [isDatabase, isTable] = [isOfKind("CatalogDatabase"), isOfKind("CatalogTable")];

export const isGlue = (object: KubeObject) => isDatabase(object) || isTable(object);

/** Glue keeps names in lower case. */
const glueName = (object: KubeObject) => lowerCase(writtenExternalName(object));

export function glueOfObjects(objects: readonly KubeObject[], { account = "", region = "" }: Overrides): Scaffold[] {
  const fieldsOf = ({ value }: KubeObject) => objectAt(value, "spec", "forProvider");
  const placeOf = (object: KubeObject) => regionalPlace(account, textAt(fieldsOf(object), "region") ?? region);
  const databases = objects.filter(isDatabase);

  const tableOf = (table: KubeObject): Scaffold => {
    const fields = fieldsOf(table);
    const [literal, reference] = [textAt(fields, "databaseName"), textAt(fields, "databaseNameRef", "name")];
    const database = databases.find((candidate) => {
      if (literal) return glueName(candidate) === lowerCase(literal);
      if (reference) return nameOf(candidate.value) === reference;
      return hasAll(labelsOf(candidate.value), objectAt(fields, "databaseNameSelector", "matchLabels"));
    });
    if (!database) {
      throw new UserError(
        `${describe(table)} is in a database that the example does not declare. Add a ${code("CatalogDatabase")}.`,
      );
    }
    const columns = listAt(fields, "storageDescriptor")
      .flatMap((descriptor) => listAt(descriptor, "columns"))
      .flatMap((column) => textAt(column, "name") ?? []);
    return { type: "table", place: placeOf(table), database: glueName(database), name: glueName(table), columns };
  };
  return [
    ...databases.map((object): Scaffold => ({ type: "database", place: placeOf(object), name: glueName(object) })),
    ...objects.filter(isTable).map(tableOf),
  ];
}

export const GLUE_TYPES = { database: "aws_glue_catalog_database", table: "aws_glue_catalog_table" };

/** Terraform's Glue resources are evaluated only as far as grants use them, so the grants say what to make. */
export function glueOfGrants(parsed: ParsedProject, declaredTypes: ReadonlySet<string>): Scaffold[] {
  const targets = declaredEntries([parsed])
    .filter(({ kind, on }) => kind === "lake-grant" && on !== SETTINGS)
    .map((entry) => ({ place: entry.place, ...targetOf(entry) }));
  const scaffolds = targets.flatMap((target): Scaffold[] => {
    if (!("database" in target) || !declaredTypes.has(GLUE_TYPES.database)) return [];
    const { place, database } = target;
    const own: Scaffold = { type: "database", place, name: database };
    if (!("table" in target) || target.table === ALL_TABLES || !declaredTypes.has(GLUE_TYPES.table)) return [own];
    return [
      own,
      { type: "table", place, database, name: target.table, columns: "columns" in target ? target.columns : [] },
    ];
  });
  return [...groupBy(scaffolds, (scaffold) => JSON.stringify({ ...scaffold, columns: undefined })).values()].map(
    (same) => {
      const columns = unique(same.flatMap((scaffold) => (scaffold.type === "table" && scaffold.columns) || []));
      return same[0].type === "table" ? { ...same[0], columns } : same[0];
    },
  );
}
