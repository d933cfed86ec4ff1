import type { Bucket } from "../api.ts";
import { canonicalMember } from "../model.ts";
import { memberOfEntity } from "./acl.ts";

/** The id and the number of a bucket's own project. */
export interface Home {
  readonly project: string;
  readonly number?: string;
}

export function homeOf(project: string, bucket: Bucket): Home {
  return { project, number: bucket.projectNumber === undefined ? undefined : String(bucket.projectNumber) };
}

/** For a project's team, its type with the colon and its project, which is empty for the bucket's own. */
export function teamOf(member: string): { type: string; project: string; byNumber: boolean } | undefined {
  const [, type, project = ""] = /^(project(?:Owner|Editor|Viewer):)(.*)$/s.exec(member) ?? [];
  return type ? { type, project, byNumber: /^\d+$/.test(project) } : undefined;
}

/** A member as entries spell it: the teams of the bucket's own project are bare. */
export function localMember(member: string, home: Home): string {
  const team = teamOf(member);
  return team && [home.project, home.number].includes(team.project) ? team.type : canonicalMember(member);
}

export function localEntity(entity: string, home: Home): string {
  return localMember(memberOfEntity(entity) ?? entity, home);
}

/** A member as IAM spells it. */
export function iamMember(member: string, home: Home): string {
  return teamOf(member)?.project === "" ? member + home.project : member;
}
