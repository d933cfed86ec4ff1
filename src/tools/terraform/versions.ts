import compare from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";

interface Bound {
  readonly operator: string;
  /** x.y.z, with any pre-release part. */
  readonly version: string;
}

const CLAUSE = /^(=|!=|>=|<=|>|<|~>)?\s*v?(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?(-[\w.-]+)?$/;
/** Stands for "the last release of this series", whose number is not known offline. */
const LAST = 999;

const HOLDS: Readonly<Record<string, (order: number) => boolean>> = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
};

/** Undefined for text that Terraform would not take as a constraint. */
function parseConstraint(constraint: string): Bound[] | undefined {
  const bounds: Bound[] = [];
  for (const clause of constraint.split(",").filter((text) => text.trim())) {
    const [, operator = "=", major, minor, patch, preRelease = ""] = CLAUSE.exec(clause.trim()) ?? [];
    const version = valid(`${Number(major)}.${Number(minor ?? 0)}.${Number(patch ?? 0)}${preRelease}`);
    if (!version) return undefined;
    const limit = patch === undefined ? `${Number(major) + 1}.0.0` : `${Number(major)}.${Number(minor) + 1}.0`;
    if (operator === "~>") bounds.push({ operator: ">=", version }, { operator: "<", version: limit });
    else bounds.push({ operator, version });
  }
  return bounds;
}

/** As in Terraform, a pre-release is chosen only by naming it exactly. */
export function satisfies(candidate: string, constraint = ""): boolean {
  const [version, bounds] = [valid(candidate), parseConstraint(constraint)];
  if (!version || !bounds) return false;
  if (version.includes("-") && !bounds.some(({ operator }) => operator === "=")) return false;
  return bounds.every((bound) => HOLDS[bound.operator]?.(compare(version, bound.version)));
}

export function newestMatch(candidates: readonly string[], constraint = ""): string | undefined {
  return candidates
    .filter((candidate) => satisfies(candidate, constraint))
    .sort((a, b) => compare(a, b))
    .at(-1);
}

/** The version that `init` would at most install: `~> 6.2` gives 6.999.999. Undefined with no upper bound. */
export function highestAllowed(constraint: string): string | undefined {
  const ceilings = (parseConstraint(constraint) ?? []).flatMap(({ operator, version }) => {
    if (operator === "<") return justBelow(version);
    return operator === "=" || operator === "<=" ? version : [];
  });
  return ceilings.sort((a, b) => compare(a, b))[0]?.replace(/-.*/, "");
}

function justBelow(version: string): string {
  const [major = 0, minor = 0, patch = 0] = version.split(/[.-]/).map(Number);
  if (patch > 0) return `${major}.${minor}.${patch - 1}`;
  return minor > 0 ? `${major}.${minor - 1}.${LAST}` : `${Math.max(major - 1, 0)}.${LAST}.${LAST}`;
}
