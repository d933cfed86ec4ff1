import type { Overrides, ProjectSettings } from "../config/projects.ts";
import type { RepositoryConfig } from "../config/repository.ts";
import type { Scope } from "../core/entry.ts";
import type { Position, UncheckedCause } from "../core/finding.ts";
import type { Graph } from "../core/graph.ts";
import type { Json } from "../core/json.ts";
import type { Resource, Span } from "../core/resource.ts";
import type { Secret } from "../core/sensitive.ts";
import { code, listOf } from "../core/text.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { GitOps } from "./kubernetes/gitops/deployment.ts";
import type { ProjectCache } from "./project-cache.ts";

export interface Project extends ProjectSettings {
  /** `terraform:ROOT`, `kustomize:ROOT` or `manifests:ROOT`, then `@ENVIRONMENT` if it has one. */
  readonly id: string;
  /** The `platform` of the tools that apply it. */
  readonly tool: "terraform" | "kubernetes";
  /** `.` for the top of the repository. */
  readonly root: string;
  /** The kustomize folders that it includes, and the addresses that it has in common with others. Projects that share one are siblings. */
  readonly includes: readonly string[];
  /** The Flux or Argo CD deployment that applies it, and the id that it would have if nothing else applied its folder. */
  readonly deployment?: { readonly id: string; readonly of: string };
  /** A Terraform root with a `backend` or `cloud` block: where that block is. */
  readonly backend?: Position;
  /** No tool applies it. It only carries the unread inputs of a folder that belongs to no root. */
  readonly isPlaceholder?: true;
}

/** Something that could hold access and could not be read. It is reported only when the change touches it. */
export interface UnreadInput extends Position {
  /** Pairs it between base and head, so it leaves out line numbers. */
  readonly id: string;
  /** Changes exactly when the unread thing, or a value passed to it, does. */
  readonly fingerprint: string;
  readonly cause: UncheckedCause;
  /** What could not be read, and a way forward. Names go through `code`. */
  readonly reason: string;
  /** For a resource or object that was evaluated and not understood: its type and fields. It can be sensitive. */
  readonly content?: Json;
  /** Where the changed actions, principals and ARNs are looked up to be shown, if not in `content`. Null shows none. */
  readonly values?: Json;
  /** What else in the project can undo or fight with it, as a hash. It is also listed when that changes. */
  readonly surroundings?: string;
  /**
   * It is listed only when both sides have it, and both this and `fingerprint` differ. Its `reason` describes that edit,
   * so a command that reads one tree leaves it out.
   */
  readonly onlyEdits?: string;
  /** It hides nothing, so it is not listed when only base has it. */
  readonly isSafeToRemove?: boolean;
  /** A whole sentence, for a plan in which it is new. With `whenEdited`, for one in which that hash changes instead. */
  readonly assumption?: { readonly text: string; readonly whenEdited?: string };
  /**
   * The resources that may be missing from the project because of it, and so are never taken for deleted or
   * new: those whose address is or lies under one of `addresses`, those written in one of `files`, or all.
   */
  readonly hides?: "all" | { readonly addresses?: readonly string[]; readonly files?: readonly string[] };
}

/** The reason of an entry in `unwritten`. */
export function notWritten(what: string): string {
  return `Latchkey does not write ${what}, and in \`manage\` no other tool does. Make that change by other means.`;
}

/** For a new function or the like, whose `fields` name the role or service account that it runs as. */
export function newWorkloadAssumption(name: string, fields: readonly string[]): string {
  return `${code(name)} is new, and is taken to be meant to have the access of its ${listOf(fields.map(code))}. What it runs is not read.`;
}

/** A resource of a type that `prerequisiteFor` knows, with the values of the fields that name it. */
export interface DeclaredPrerequisite {
  readonly type: string;
  readonly values: readonly string[];
}

/** What one side of a change declares in one project. Plain data, unless it is `deferred`. */
export interface ParsedProject {
  /** Its `actors` include the roles that provider blocks assume. */
  readonly project: Project;
  readonly resources: readonly Resource[];
  readonly unreadInputs: readonly UnreadInput[];
  /** The ids of the `onlyEdits` inputs that it would have if its blocks set those fields. To set or unset one is an edit. */
  readonly unsetInputs?: readonly string[];
  /** In `manage` only: what is declared, holds no access, and is of a type that Latchkey does not write. */
  readonly unwritten?: readonly UnreadInput[];
  readonly prerequisites?: readonly DeclaredPrerequisite[];
  /** Whole sentences. Provider versions and pruning are left to the planner, which knows when they matter. */
  readonly assumptions: readonly string[];
  /** What each declaration depends on, for a tool that orders its writes by that. Only that tool reads it. */
  readonly dependencies?: Graph;
  /** What a later evaluation of the project can take over. Only its tool reads it. */
  readonly reusable?: object;
  /** `moved` blocks in the order they apply, with full addresses of modules, resources or instances. */
  readonly moves: readonly { readonly from: string; readonly to: string }[];
  /** `removed` blocks that do not destroy. Their addresses have no instance keys. */
  readonly forgets: readonly (Position & { readonly address: string })[];
  /** The instance keys and actors that are sensitive. Each resource redacts its own sensitive fields. */
  readonly secrets: readonly Secret[];
  /**
   * What was read in full besides the spans of `resources` and the files that `inputs` names exactly, such as a claim
   * or a chart's values. Whatever no project consumed is searched for access when it changes (plan/coverage/).
   */
  readonly consumed?: readonly Span[];
  readonly chart?: ChartValues;
  /** Path prefixes. A change to a path that starts with none of them cannot change this project. */
  readonly inputs: readonly string[];
  /** Set on one placeholder project, if the repository has objects of Flux or Argo CD. */
  readonly gitOps?: GitOps;
  /** The modules from elsewhere that it asked for. */
  readonly downloads?: readonly ModuleRequest[];
  /** The other projects that it looked for. Adding or deleting one can change it, though none of its inputs does. */
  readonly searches?: readonly ProjectSearch[];
  /** Set only by a reader that was given `ReadOptions.changed`. */
  readonly deferred?: Deferred;
  /** Its inputs may say more than was taken from them, so they are still searched before a revoke. */
  readonly isPartlyRead?: true;
  /** Files that decide values which are symbols in it, such as a script that Terragrunt runs. */
  readonly behindUnknowns?: readonly string[];
}

/** The values of a Helm chart that prints access, which a file or a script elsewhere may set. */
export interface ChartValues {
  readonly folder: string;
  /** Nothing names the values that it is installed with. */
  readonly isGuessed: boolean;
  /** The top-level keys that its defaults have or its templates name. */
  readonly keys: readonly string[];
  /** The paths of the values that its templates of access name. */
  readonly accessPaths: readonly (readonly string[])[];
}

/** How a root looked for another, and a text that stands for what it found. */
export interface ProjectSearch {
  readonly by:
    | { readonly folder: string; readonly environment?: string }
    | { readonly state: string; readonly workspace: string };
  readonly found: string;
}

/** A look-up of a scope. Without a `place` it is of a whole kind, and with `anyKind` of all that is on its object. */
export interface Query extends Omit<Scope, "place"> {
  readonly place?: string;
  readonly anyKind?: true;
}

/** What a plan knows of the resources of a project that it has not read. */
export interface Summary {
  /** How many names it holds. With none, the project has all its resources, and lacks only what `Lookups.askWhole` asks for. */
  readonly size: number;
  /** The AWS accounts that its providers point at. Like `conflictKeys`, it is known once the project is evaluated. */
  readonly accounts?: readonly string[];
  /** See `Addressing.conflictKeys`. */
  readonly conflictKeys?: readonly string[];
  /** False is certain: its resources have no entry there, and claim or need nothing on an object of that name. */
  mayAnswer(query: Query): boolean;
}

/**
 * The change cannot affect the project, so its resources are left out until the plan asks for something that they may
 * declare (plan/deferred.ts). A project with a summary has no sensitive values. Its `inputs`, `downloads` and
 * `searches` are all that it may have.
 */
export interface Deferred {
  /** Without one, only its settings and inputs are known. */
  readonly summary?: Summary;
  /** The project, known more closely: with a summary, with a better one, or whole. */
  closer(): Promise<ParsedProject>;
  read(): Promise<ParsedProject>;
}

export interface RemoteModule {
  readonly snapshot: Snapshot;
  /** The module's folder in the snapshot; `.` for its top. */
  readonly folder: string;
}

export interface ModuleRequest {
  readonly source: string;
  readonly version?: string;
  /** The root that calls it and the dotted path of module names, as `.terraform/modules` keys them. */
  readonly root: string;
  readonly key: string;
}

/** Rejects with a `UserError` that says why the module cannot be had and what to do. */
export type ModuleLoader = (request: ModuleRequest) => Promise<RemoteModule>;

export interface ReadOptions {
  readonly config: RepositoryConfig;
  readonly overrides?: Overrides;
  /**
   * Lets projects in `review` mode take environments, remote states and deployments from what the repository suggests. Whatever
   * proves that a write is safe reads without it.
   */
  readonly infers?: boolean;
  /** The change's other side, and the paths that differ. What is inferred must agree with it, or a project would seem new or deleted. */
  readonly counterpart?: { readonly snapshot: Snapshot; readonly changed: readonly string[] };
  /** Without one, every module that is not local is an unread input. */
  readonly loadModule?: ModuleLoader;
  /** When reading head: the changed paths. A reader may defer a project that it is sure none of them affects. */
  readonly changed?: readonly string[];
  readonly cache?: ProjectCache;
  /** By project id, the other side's projects whose inputs have not changed. A reader may return them as they are. */
  readonly unchanged?: ReadonlyMap<string, ParsedProject>;
  /** When reading base: head's moves by project id, so that both sides name a moved resource's symbols alike. */
  readonly laterMoves?: ReadonlyMap<string, ParsedProject["moves"]>;
}

/** Finds and reads every project of one tool. Bad input never rejects: it becomes an unread input. */
export type ManifestReader = (snapshot: Snapshot, options: ReadOptions) => Promise<ParsedProject[]>;
