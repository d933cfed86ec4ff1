import type { Entry, Scope, Slot } from "../core/entry.ts";
import type { Scaffold } from "./connection/scaffolding.ts";

/** With `"not run"`, an example's resources of the service are reported as skipped, and nothing of it is written. */
export type ServiceSandbox = SandboxRules | "not run";

/** Why a resource is skipped, where there is no more particular reason. */
export const KIND_NOT_CREATED = "Latchkey does not create this kind.";

/** What one run of an example creates. */
export interface RunObjects {
  readonly objects: readonly Slot[];
  readonly scaffolds: readonly Scaffold[];
  /** Whether the slot is on one of them. */
  has(slot: Slot): boolean;
}

/** How the objects of one type are told apart from everything else in a sandbox. */
export interface SandboxType {
  /** The most characters in a name, the run's suffix included. */
  readonly longestName: number;
  /** What goes between a name and the suffix. */
  readonly separator: "-" | "_" | "/";
  /** The fields by which other resources name one, as Terraform spells them. */
  readonly namedBy: readonly string[];
  /** Its resource is given the run's tags, and only an object that has them is deleted. */
  readonly tagged: boolean;
  /** It is given the sandbox's permissions boundary. */
  readonly bounded: boolean;
}

/** How a service's resources are kept to themselves when an example is run in a sandbox. */
export interface SandboxRules {
  /** By the type in `TYPE/NAME`, in the order in which a run's objects can be deleted. */
  readonly types: Readonly<Record<string, SandboxType>>;
  /** Why a resource that writes here is not run, as a sentence. It must give one for each kind that it cannot isolate. */
  whySkipped(scope: Scope): string | undefined;
  /** Names what a write to the scope would change besides the run's own objects, if anything. */
  foreignTarget(scope: Scope, run: RunObjects): string | undefined;
  /** Whom the entry lets in from outside the sandbox. */
  outsiders(entry: Entry, run: RunObjects, googleProject: string): Outsider[];
  /** How cleanup finds the entry again. Undefined for one that goes with its object. */
  recordedAs(slot: Slot): "object" | "grant" | undefined;
}

export interface Outsider {
  readonly principal: string;
  /** The principal stands for anyone. */
  readonly isPublic: boolean;
}
