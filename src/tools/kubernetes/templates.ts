import { posix } from "node:path";
import { groupBy } from "../../core/collections.ts";
import { hashOf } from "../../core/json.ts";
import { code } from "../../core/text.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { UnreadInput } from "../project.ts";
import type { Scan } from "./files.ts";
import { foldersAround } from "./files.ts";
import { chartFolders } from "./helm/chart.ts";
import { isGenerator } from "./manifest-index.ts";

/** By the folder of each Helm chart, a fingerprint of what feeds its templates: values, helpers and data files. */
export function chartsOf(snapshot: Snapshot): Map<string, string> {
  const isChart = (folder: string) => snapshot.files.has(posix.join(folder, "Chart.yaml"));
  const charts = [...chartFolders(snapshot).keys()];
  if (charts.length === 0) return new Map();
  const feeds = [...snapshot.files].filter(
    ([path]) => !/(^|\/)(templates\/(.*\/)?[^_/][^/]*|Chart\.(yaml|lock)|[^/]*\.md)$/.test(path),
  );
  // A chart passes values down to the charts inside it.
  const byChart = groupBy(feeds, ([path]) => foldersAround(path).find(isChart));
  return new Map(
    charts.map((chart) => {
      const chain = foldersAround(posix.join(chart, "Chart.yaml")).filter(isChart);
      return [chart, hashOf(chain.map((folder) => Object.fromEntries(byChart.get(folder) ?? [])))];
    }),
  );
}

function chartAround(path: string, charts: ReadonlyMap<string, string>): string | undefined {
  return foldersAround(path).find((folder) => charts.has(folder));
}

/** A file in a chart's `templates` with no template action in it is applied as it stands. */
export function isTemplateFile(path: string, scan: Scan, charts: ReadonlyMap<string, string>): boolean {
  return isGenerator(path) || (scan.templated && chartAround(path, charts) !== undefined);
}

export function unreadTemplate(path: string, snapshot: Snapshot, charts: ReadonlyMap<string, string>): UnreadInput {
  const [file, chart] = [snapshot.realPath(path), chartAround(path, charts)];
  const [what, how] = chart
    ? ["a Helm template", `the output of ${code("helm template")}`]
    : ["a template or program", "its output"];
  return {
    id: `file ${file}`,
    fingerprint: hashOf([snapshot.files.get(path), chart && charts.get(chart)]),
    cause: "unsupported",
    reason: `${code(file)} is ${what} that could declare access. Commit ${how}, or plan a folder that holds it.`,
    file,
    line: 1,
  };
}
