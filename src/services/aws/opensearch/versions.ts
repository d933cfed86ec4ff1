/** The edits that replace a domain or not according to its engine version. */
import { type Fields, isOlder } from "../../../core/fields.ts";
import { defaultsTo, type FixedSettings, inBlock, type SettingTest, turnsOff } from "../../dialects/fixed-settings.ts";

/** What an Elasticsearch domain that names no version gets. */
export const FIRST_VERSION = "1.5";

/** In the order of release. OpenSearch 1 follows Elasticsearch 7, so `OpenSearch_2.11` is `9.11`. */
function releaseOf(version = ""): string | undefined {
  const [, engine, major, minor] = /^(?:(OpenSearch|Elasticsearch)_)?(\d+)\.(\d+)$/.exec(version) ?? [];
  return major && `${Number(major) + (engine === "OpenSearch" ? 7 : 0)}.${minor}`;
}

/** From the last release of a major version, and from any Elasticsearch 7, the major versions that AWS upgrades to. */
const NEXT_MAJORS: Readonly<Record<string, readonly string[]>> = {
  "5.6": ["6"],
  "6.8": ["7", "8"],
  "7": ["8"],
  "8.3": ["9"],
  "9.19": ["10"],
};

/** The provider asks AWS which versions the domain can go to, and replaces it for any other. */
export function cannotUpgrade(usual?: string): SettingTest {
  return (before, after, field) => {
    const [was, is] = [before.text(field) ?? usual, after.text(field) ?? usual];
    if (is === undefined || is === was) return false;
    const [from, to] = [releaseOf(was), releaseOf(is)];
    if (!from || !to) return "maybe";
    if (isOlder(to, from)) return true;
    const [[major = ""], [next = ""]] = [from.split("."), to.split(".")];
    const isUpgrade = major === next ? !isOlder(from, "6") : (NEXT_MAJORS[from] ?? NEXT_MAJORS[major])?.includes(next);
    return isUpgrade ? false : "maybe";
  };
}

const versionOf = (domain: Fields) => domain.text("engine_version") ?? domain.text("elasticsearch_version");

/** For a block of encryption. It is never turned off in place, and is turned on in place only since Elasticsearch 6.7. */
export function encryption(others: FixedSettings = {}): SettingTest {
  return (before, after, block) => {
    if (inBlock({ enabled: turnsOff, ...others })(before, after, block)) return true;
    const [was, is] = [before.block(block), after.block(block)];
    if (!is.mayBeSet("enabled") || !defaultsTo("false")(was, is, "enabled")) return false;
    const release = releaseOf(versionOf(after));
    return release ? isOlder(release, "6.7") : "maybe";
  };
}
