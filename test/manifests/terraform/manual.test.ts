import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { groupBy } from "../../../src/access/collections.ts";
import { ROWS } from "../../../src/manifests/rows.ts";
import { isSupported } from "../../../src/manifests/supported.ts";
import { sectionOf } from "../../support/manual.ts";

const PAGE = "docs/terraform.md";
const GOOGLE_IAM = ["policy", "binding", "member"].map((kind) => `google_*_iam_${kind}`);

it("lists the supported types as the code has them (run with -u to write the table)", async () => {
  const generic = GOOGLE_IAM.filter((type) => isSupported("terraform", type.replace("*", "pubsub_topic")));
  const prefixOf = (type) => `${type.split("_", 2).join("_")}_`;
  const rows = [...groupBy([...Object.keys(ROWS.terraform).sort(), ...generic], prefixOf)].map(([prefix, types]) => [
    `\`${prefix}\``,
    types.map((type) => `\`${type.slice(prefix.length)}\``).join(", "),
  ]);
  // Padded as the formatter pads it, or the two would undo each other.
  const widths = [0, 1].map((column) => Math.max(...rows.map((row) => row[column].length)));
  const table = [["Prefix", "Types"], widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |\n`)
    .join("");
  const section = sectionOf("terraform", "Supported resources");
  const page = readFileSync(PAGE, "utf8").replace(section, () => section.replace(/(^\|.*\n)+/m, () => table));
  await expect(page).toMatchFileSnapshot(`../../../${PAGE}`);
});
