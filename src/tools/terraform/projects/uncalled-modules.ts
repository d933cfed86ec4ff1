import { hashOf } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import type { UnreadInput } from "../../project.ts";
import { shapeOf } from "../config/block.ts";
import { isCodeFile, type ModuleConfig } from "../config/module.ts";
import { isDataFile } from "../evaluation/files.ts";
import { prefixOf } from "../evaluation/run.ts";
import type { StaticAccess } from "./static-access.ts";
import type { UnreadFolderInput } from "./unread-folders.ts";

/** A module that nothing here calls makes no claims, since its inputs and its account are unknown. */
export function uncalledModuleInput(module: ModuleConfig, access: StaticAccess): UnreadFolderInput | undefined {
  const { snapshot, folder, files, faults } = module;
  if (!access.mayBeIn(folder)) return undefined;
  const reached = [...access.codeIn(module).arguments];
  const isUnread = (path: string) => (isCodeFile(path) ? faults.length > 0 : isDataFile(path));
  const unread = [...snapshot.files].filter(([path]) => path.startsWith(prefixOf(folder)) && isUnread(path));
  const [first] = reached;
  const unreadInput: UnreadInput = {
    file: first?.file ?? files[0] ?? folder,
    line: first?.range.line ?? 1,
    cause: "unknown",
    reason: `No root in this repository calls the module ${code(folder)}. List it under ${code("projects")} in the config to plan it as a root, or under ${code("ignore")}`,
    ...(faults[0] && { ...faults[0], cause: "unreadable" }),
    id: `uncalled ${folder}`,
    fingerprint: hashOf([reached.map(({ expression }) => shapeOf(expression)).sort(), unread.sort()]),
  };
  return { unreadInput, folder, input: prefixOf(folder) };
}
