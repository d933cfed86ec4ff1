/**
 * A tool is a program that writes manifests to the cloud, such as Terraform or a Kubernetes controller. It says what
 * holds for all of its resources; what holds for one type is in that `ResourceType`.
 *
 * A program that only finds, renders or delivers another's manifests (Terragrunt, kustomize, Helm, Flux, Argo CD) is
 * part of that tool's `read`. What it decides, such as whether deleted objects are pruned, travels on the project or
 * on the resource's lifecycle. So every resource has exactly one tool, which its dialect names.
 *
 * No member is optional, so a new tool has to answer every question. All but `read` and the two `explain…` are pure.
 */

import type { RepositoryConfig } from "../config/repository.ts";
import type { Dialect, Resource } from "../core/resource.ts";
import type { LiveGrant, Snippet } from "../services/drift.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { Advice } from "./advice.ts";
import type { ManifestEditor } from "./editor.ts";
import type { ModuleLanguage } from "./module-language.ts";
import type { ManifestReader, ParsedProject, Project, UnreadInput } from "./project.ts";

/** A resource on one side of a change. */
export interface ResourceVersion {
  readonly resource: Resource;
  readonly project: Project;
}

/**
 * What happens to a resource in the apply that follows the merge. With `leak` the tool makes the new thing and loses
 * track of the old one. With `forget` it stops managing the resource and leaves the cloud alone.
 */
export type Action = "keep" | "create" | "update" | "replace" | "leak" | "delete" | "forget";

/** A resource before and after a change, and what is done about it. At least one side is there. */
export interface ResourceAction {
  readonly action: Action;
  readonly base?: ResourceVersion;
  readonly head?: ResourceVersion;
  /** Head, or base for a resource that is gone. */
  readonly latest: ResourceVersion;
}

/** A changing resource that another one refers to. */
export interface ReferencedChange extends ResourceAction {
  /** The apply makes a new object for it, by a creation or a replacement. */
  readonly createsObject: boolean;
}

/** One half of what is done about a resource. A replacement has both. */
export interface Step {
  readonly change: ResourceAction;
  readonly phase: "destroy" | "write";
  /** The change gives it nothing to write, though it may repair what the cloud has lost. */
  readonly idle?: boolean;
}

/** Things that wait for one another, for which the tool refuses the whole run. */
export interface Cycle {
  /** A cycle of the apply comes from what this change destroys, and not from head alone. */
  readonly of: "configuration" | "apply";
  /** Its members as their author knows them, with nothing that could be sensitive. */
  readonly names: readonly string[];
  readonly steps: readonly Step[];
}

export interface ApplyOrder {
  /** Whether `other` is certain to be finished before `step` starts. Where neither waits, either may come first. */
  waitsFor(step: Step, other: Step): boolean;
  /** Those that base does not have. */
  cycles(): Cycle[];
}

/** Tells the tool that what was at one address is now at another. */
export type Move = ParsedProject["moves"][number];

/** A file that declared resources in base, of which head has these no longer. */
export interface MissingResources {
  readonly file: string;
  readonly resources: readonly Resource[];
  /** Head has an unread input for the file already. */
  readonly isReported: boolean;
}

export interface ChangedFiles {
  readonly base: Snapshot;
  readonly head: Snapshot;
  /** The paths that differ between the two. */
  readonly changed: readonly string[];
  readonly config: RepositoryConfig;
}

export type MissingReason = Pick<UnreadInput, "file" | "cause" | "reason" | "hides">;

/** How the tool recognises a resource of base in head. */
export interface Addressing {
  /** Names the space in which a project's addresses are unique. A resource can move between projects that share it. */
  scope(project: Project): string;
  /** Gives the address that a resource of base has once the moves that this project declares are made. */
  mover(parsed: ParsedProject): (address: string) => string;
  /** The moves that would each take a resource from one address to the other, widest first. */
  movesBetween(from: string, to: string): Move[];
  /** The other addresses that the tool takes for the same resource unasked, when head has nothing at this one. */
  aliases(address: string): string[];
  /**
   * Base, with each of this tool's resources in the project that continues it in head, for a tool whose projects can
   * split or join. Other tools' projects, and those that it does not alter, must come back as the same objects.
   */
  alignBase(base: readonly ParsedProject[], head: readonly ParsedProject[]): readonly ParsedProject[];
  /** What two projects cannot both declare in one account. Projects that share a key are taken for alternatives. */
  conflictKeys(parsed: ParsedProject): string[];
  /** Whether it only represents the instances of a template that nothing uses, so that no cloud holds it. */
  isStandIn(resource: Resource): boolean;
}

/** What it means that a resource, a file or a project is no longer in the repository. */
export interface Deletion {
  /**
   * The projects that take over from one that head lacks, given this tool's projects that are new in head. Their
   * resources are paired with its own, and the remainder is deleted. With none, nothing runs and all its access stays.
   */
  successors(gone: ParsedProject, added: readonly ParsedProject[]): readonly ParsedProject[];
  /** The setting, as a code span, that keeps the resource's access in the cloud when it is deleted or replaced. */
  retainedBy(resource: Resource): string | undefined;
  /** The setting, as a code span, whose value is not known and may keep that access. Latchkey then removes none of it. */
  unknownRetention(resource: Resource): string | undefined;
  /** What in these projects of head tells the tool to let go of a deleted resource and destroy nothing, as a phrase. */
  forgottenBy(resource: Resource, successors: readonly ParsedProject[]): string | undefined;
  /**
   * Why resources that head lacks may still be applied: their file is corrupt, or has moved where the config ignores
   * it. Undefined says that they were really deleted, which can lead to a revoke. Never rejects on bad input.
   */
  explainMissing(missing: MissingResources, files: ChangedFiles): Promise<MissingReason | undefined>;
  /** Why the tool would refuse all of head's version of a project of base, where its reader cannot tell. */
  explainUnapplied(
    project: Project,
    head: readonly ParsedProject[],
    files: ChangedFiles,
  ): Promise<MissingReason | undefined>;
  /**
   * A whole sentence, when it is only assumed that the tool deletes this resource once it leaves the repository.
   * Findings about the deletion are then warnings at most.
   */
  assumption(resource: Resource): string | undefined;
}

/** How one run of the tool treats several resources. Not asked in `manage` mode about what Latchkey replaces. */
export interface Applying {
  /** Creating an object whose name is taken adopts that object. Otherwise the creation fails. */
  readonly adoptsExisting: boolean;
  /** A write that the cloud refuses is tried again unasked, so it does no harm if it comes too early. */
  readonly retries: boolean;
  /**
   * Whether a resource that would be kept or updated is replaced because of what it refers to. `referenced` gives the
   * changing resources of its project at an address. It is asked again until no more are replaced.
   */
  forcesReplacement(resource: Resource, referenced: (address: string) => readonly ReferencedChange[]): boolean;
  /** Whether the resource goes to another region or project, and the tool remembers the old one and destroys it there. */
  relocates(base: Resource, head: Resource): boolean;
  /** The order of one project's steps in the run that follows the merge. Either side of the project may be missing. */
  order(steps: readonly Step[], base: ParsedProject | undefined, head: ParsedProject | undefined): ApplyOrder;
}

/** The tool's own terms, for messages. Advice must be safe to follow word for word. */
export interface Wording {
  /** The resource as its author knows it, as a code span. */
  resourceName(resource: Resource): string;
  /** A longer name that tells apart two resources with one `resourceName`. */
  qualifiedName(version: ResourceVersion): string;
  /** A key of `Resource.fields` as the manifest spells it, without backticks. */
  fieldName(field: string): string;
  /** When it next repairs what is missing: "the next apply". */
  readonly nextRun: string;
  /** How to stop managing a resource and keep its access, as an imperative clause with no capital or full stop. */
  howToRetain(resource: Resource): string;
  /** How to tell Latchkey which account the resource is in, as a whole sentence. */
  howToNameAccount(resource: Resource): string;
}

/** Where a new declaration goes. */
export interface Placement {
  /** A resource that manages the grant's object. */
  readonly beside: Resource;
  /** All of its project's. */
  readonly resources: readonly Resource[];
}

/** All that Latchkey knows about one tool. The engine reaches a tool only through this. */
export interface Tool {
  readonly id: string;
  /** Tools of one platform share their projects, and so all that is in `Platform`. */
  readonly platform: Project["tool"];
  /** As messages name it. */
  readonly name: string;
  /** The dialects of the resources that it reads. No two tools share one. */
  readonly dialects: readonly Dialect[];
  /** Finds and reads all of its platform's projects, each with an id that no other has. Bad input becomes an unread input. */
  readonly read: ManifestReader;
  /** Undefined for a tool whose manifests take no variables. */
  readonly modules: ModuleLanguage | undefined;
  readonly addressing: Addressing;
  readonly deletion: Deletion;
  readonly applying: Applying;
  readonly wording: Wording;
  /** The lines that would declare a live grant, in the dialect of `beside`. Undefined where the tool has no such form. */
  declare(grant: LiveGrant, placement: Placement): Promise<Snippet | undefined>;
  /** The same for a grant in a set that `owner` owns, where a second resource would fight with that one. */
  declareInSet(grant: LiveGrant, owner: Resource): Promise<Snippet | undefined>;
  readonly advice: Advice;
  readonly editor: ManifestEditor;
}

/** What can be asked about a whole project, whose resources may be for several tools. */
export interface Platform extends Pick<Tool, "platform" | "read" | "modules" | "addressing"> {
  readonly deletion: Pick<Deletion, "successors" | "explainMissing" | "explainUnapplied">;
  readonly applying: Pick<Applying, "order">;
}
