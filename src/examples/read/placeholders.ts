import { UserError } from "../../core/errors.ts";
import { hashOf } from "../../core/json.ts";
import { code } from "../../core/text.ts";
import type { ExampleReadOptions } from "./source.ts";

const PLACEHOLDER = /\$\{(?:Rand\.RFC1123Subdomain|data\.([^{}\s]{1,200}))\}/g;

/** Eight lower-case letters and digits that follow from `seed`. */
export function wordFrom(seed: unknown): string {
  return Number.parseInt(hashOf(seed, 12), 16).toString(36).padStart(8, "0").slice(-8);
}

/**
 * Fills in uptest's placeholders. A random one goes by the text before it on its line, and by how often that text
 * has occurred, so that it has one value in both versions of an edited file.
 */
export function fillPlaceholders(
  text: string,
  file: string,
  { runId, values }: Pick<ExampleReadOptions, "runId" | "values">,
) {
  const seen = new Map<string, number>();
  const fill = (line: string, index: number) =>
    line.replace(PLACEHOLDER, (placeholder, key: string | undefined, offset: number) => {
      if (key === undefined) {
        const lead = line.slice(Math.max(0, offset - 200), offset).trimStart();
        seen.set(lead, (seen.get(lead) ?? 0) + 1);
        return `op-${wordFrom([runId, file, lead, seen.get(lead)])}`;
      }
      const value = values.get(key);
      if (value !== undefined) return value;
      throw new UserError(
        `${code(placeholder)} at ${code(`${file}:${index + 1}`)} has no value. The operator gives values in ${code("sandbox.values")}.`,
      );
    });
  return text
    .split("\n")
    .map((line, index) => (line.trimStart().startsWith("#") ? line : fill(line, index)))
    .join("\n");
}
