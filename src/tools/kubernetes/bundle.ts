import type { Span } from "../../core/resource.ts";
import type { ChartValues, Project, UnreadInput } from "../project.ts";
import type { KubeObject } from "./objects.ts";

/** Files that are applied together: a project before its settings are known. */
export interface Bundle {
  readonly id: string;
  readonly root: string;
  readonly includes: readonly string[];
  readonly objects: readonly KubeObject[];
  readonly unreadInputs: readonly UnreadFile[];
  /** Set when it is for one environment, and not for each that the config gives its root. */
  readonly environment?: string;
  readonly rendering?: Rendering;
  readonly chart?: ChartValues;
  /** The real paths that it is built from, with its kustomization first. Absent where they are not one folder's. */
  readonly files?: readonly string[];
  /** Why its kustomization does not build. */
  readonly failure?: string;
  readonly deployment?: Project["deployment"];
  /** Set when Flux or Argo CD deploys the same folder to several clusters. */
  readonly cluster?: string;
  readonly assumptions?: readonly string[];
}

/** For the id of a bundle or of its project. */
export const isKustomization = (id: string) => id.startsWith("kustomize:");

/** How objects came from templates. With other values the same templates may declare more. */
export interface Rendering {
  /** The templates and values whose whole effect on access is in the objects and the unread inputs. */
  readonly consumed: readonly Span[];
  /** What was guessed, in whole sentences. With any, every resource of the bundle is assumed. */
  readonly assumptions: readonly string[];
}

export interface UnreadFile extends UnreadInput {
  /** The API groups whose templates may be in the unread files. Objects of those groups cannot be expanded. */
  readonly definesGroups?: readonly string[];
}
