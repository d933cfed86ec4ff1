import { unique } from "../../../core/collections.ts";
import type { Destination } from "../../../core/resource.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { OWNERS } from "../model.ts";

const TEAM = /^(project(?:Owner|Editor|Viewer):)(.+)$/s;

/**
 * Gives a function that writes the teams of a bucket's own project without the project. Offline the project's number
 * is not known, so it is taken to be that of the owners among `members`, or else the only one that they name.
 */
export function ownTeams(destination: Destination, members: readonly string[]): (member: string) => string {
  const { googleProject: id, googleProjectNumber: number } = destination;
  const projectOf = (member: string) => TEAM.exec(member)?.[2] ?? [];
  const owners = members.filter((member) => member.startsWith(OWNERS)).flatMap(projectOf);
  const [likely] = owners.length > 0 ? owners : unique(members.flatMap(projectOf));
  const isOwn = (project: string) => {
    if (project === id || project === number) return true;
    const comparable = !hasSymbol(project) && (/^\d+$/.test(project) ? number !== undefined : !hasSymbol(id));
    return !comparable && project === likely;
  };
  return (member) => {
    const [, team, project] = TEAM.exec(member) ?? [];
    return team && project && isOwn(project) ? team : member;
  };
}
