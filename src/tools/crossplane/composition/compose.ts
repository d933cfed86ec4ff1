import { isRenderedSource } from "../../../config/rendered.ts";
import type { RepositoryConfig } from "../../../config/repository.ts";
import { unique, uniqueBy } from "../../../core/collections.ts";
import { hashOf } from "../../../core/json.ts";
import { code, listOf } from "../../../core/text.ts";
import { PACKAGED_TOPIC } from "../../cluster/align.ts";
import type { ClusterContext } from "../../cluster/connection.ts";
import { isAccess } from "../../kubernetes/access.ts";
import { groupKindOf, groupOf, kindOf, nameOf } from "../../kubernetes/metadata.ts";
import { type KubernetesProject, ObjectIndex, type ProjectObject } from "../../kubernetes/object-index.ts";
import { addressOf, describe, type KubeObject } from "../../kubernetes/objects.ts";
import { textAt } from "../../kubernetes/tree.ts";
import { unreadObject } from "../../kubernetes/unread-inputs.ts";
import type { Project, UnreadInput } from "../../project.ts";
import { inputFingerprint } from "../../unread/access-part.ts";
import { isCustomGroup } from "../kinds.ts";
import { nearKinds, withKind } from "../misspelt.ts";
import { type Composite, compositeOf, symbolicComposite } from "./composite.ts";
import { CompositionIndex, select } from "./composition-index.ts";
import { parseComposition } from "./definition.ts";
import type { Source } from "./patch.ts";
import { type Cluster, render } from "./render.ts";
import { type PatchUse, unusedPatches } from "./unused.ts";

const MAX_NESTING = 10;
const MAX_SETTLED = 100;
const MAX_RESOURCES_PER_COMPOSITE = 5000;

/** What Compositions add to one project. */
interface Output {
  readonly project: Project;
  readonly objects: KubeObject[];
  readonly unreadInputs: UnreadInput[];
  readonly assumptions: string[];
}

/** Adds to each project what its claims and composites make, and one symbolic instance of each unused Composition. */
export function compose(members: readonly KubernetesProject[], config: RepositoryConfig): KubernetesProject[] {
  const compositions = new CompositionIndex(members);
  const composer = new Composer(compositions, { objectIndex: new ObjectIndex(members), config });
  const outputs = new Map(
    members.map(({ project, objects, unreadInputs, assumptions }): [Project, Output] => [
      project,
      { project, objects: [...objects], unreadInputs: [...unreadInputs], assumptions: [...assumptions] },
    ]),
  );
  for (const output of outputs.values()) {
    for (const object of [...output.objects]) composer.expand(object, output, 0, output.objects.length);
  }
  // Outer Compositions go first, since their instances use the nested ones.
  const relevant = compositions.compositions.filter(
    ({ object }) => compositions.holdsAccess(object) && !isRenderedSource(config, object.span.file),
  );
  const nested = new Set(relevant.filter(({ object }) => compositions.isNested(object)));
  for (const placed of [...relevant.filter((outer) => !nested.has(outer)), ...nested]) {
    const output = outputs.get(placed.project);
    if (output) composer.complete(placed, output);
  }
  for (const placed of relevant) outputs.get(placed.project)?.unreadInputs.push(...composer.unused(placed));
  return members.map((member) => ({ ...member, ...outputs.get(member.project) }));
}

class Composer {
  readonly #compositions: CompositionIndex;
  readonly #cluster: ClusterContext;
  readonly #used = new Set<ProjectObject>();
  readonly #use: PatchUse = new Map();

  constructor(compositions: CompositionIndex, cluster: ClusterContext) {
    this.#compositions = compositions;
    this.#cluster = cluster;
  }

  /** Renders an object if it is a claim or a composite. `start` is where the outermost composite's output began. */
  expand(object: KubeObject, output: Output, depth: number, start: number): void {
    const { composite, selected = [] } = this.#match(object, output.project) ?? {};
    if (!composite) return;
    const refuse = (reason: string, topic = "composition") => {
      const unreadInput = unreadObject(object, topic, "unknown", `${describe(object)} ${reason}`);
      // With a misspelt kind it is still the composite that it was.
      const meant = nearKinds(object.value, this.#compositions.kinds).map((kind) => withKind(object, kind));
      const aliases = meant.flatMap((each) => this.#match(each, output.project)?.composite.address ?? []);
      output.unreadInputs.push({ ...unreadInput, hides: { addresses: [composite.address, ...aliases] } });
    };

    const [composition, ...alternatives] = selected;
    if (!composition && this.#isPackaged(object))
      refuse("has its Composition in a package, which is not read. Review it by hand.", PACKAGED_TOPIC);
    else if (!composition)
      refuse("has no Composition among the manifests for its cluster, or no XRD that leads to one. Add it.");
    else if (!selected.some((placed) => this.#compositions.holdsAccess(placed.object))) return;
    else if (alternatives.length > 0) {
      const names = listOf(
        unique(selected.map((placed) => `${code(nameOf(placed.object.value))} in ${code(placed.project.root)}`)),
        3,
      );
      refuse(`could use any of several Compositions: ${names}. Name one in ${code("compositionRef")}.`);
    } else if (depth > MAX_NESTING || output.objects.length - start > MAX_RESOURCES_PER_COMPOSITE) {
      refuse(
        `is past the limit of ${MAX_NESTING} nested composites or ${MAX_RESOURCES_PER_COMPOSITE} resources for one.`,
      );
    } else this.#instantiate(composition, composite, output, depth, start);
  }

  /** Reports the functions that a Composition runs, and renders it symbolically if nothing has used it. */
  complete(placed: ProjectObject, output: Output): void {
    const { object } = placed;
    const composite = symbolicComposite(object);
    for (const { value: step, span } of parseComposition(object).otherSteps) {
      const name = code(textAt(step, "functionRef", "name") ?? "");
      const reason = `${describe(object)} runs ${name}, which is not read and could make access. ${RENDER_ADVICE}`;
      const unreadInput = unreadObject(object, `step ${textAt(step, "step")}`, "unsupported", reason, span);
      output.unreadInputs.push({ ...unreadInput, hides: { addresses: [composite.address] } });
    }
    if (this.#used.has(placed) || parseComposition(object).templates.length === 0) return;
    output.assumptions.push(
      `${describe(object)} has no claim or composite in this repository, so one with unknown values was assumed.`,
    );
    this.#instantiate(placed, composite, output, 0, output.objects.length);
  }

  /** Call it once every composite has been rendered. */
  unused({ object }: ProjectObject): UnreadInput[] {
    return parseComposition(object)
      .templates.filter(({ base }) => isAccess(base.value) || this.#compositions.isNearAccess(base.value))
      .flatMap((template) => unusedPatches(object, template, this.#use));
  }

  /** A package can share its API group with the Compositions here, so the group alone does not make it near access. */
  #isPackaged({ value, composed }: KubeObject): boolean {
    const compositions = this.#compositions;
    const isKnown = compositions.kinds.includes(groupKindOf(value));
    if (composed || isKnown || !compositions.usesPackages || nearKinds(value, compositions.kinds).length > 0)
      return false;
    return !/iam|irsa|role|polic|access|permission|identity/i.test(JSON.stringify([kindOf(value), value.spec]));
  }

  #match(object: KubeObject, project: Project): { composite: Composite; selected: ProjectObject[] } | undefined {
    if (!isCustomGroup(groupOf(object.value))) return undefined;
    const definition = this.#compositions.definitionOf(object.value, project);
    if (!definition && !this.#compositions.isNearAccess(object.value)) return undefined;
    const composite = compositeOf(object, definition);
    const selected = select(this.#compositions.serving(composite.value, project), composite.value, definition);
    return { composite, selected: uniqueBy(selected, (placed) => placed.object.value) };
  }

  /** Past `MAX_SETTLED`, a nested composite's status is left unknown. */
  #clusterOf(project: Project): Cluster {
    const settled = new Map<string, Source | undefined>();
    const settle = (object: KubeObject) => {
      const { composite, selected: [composition, ...alternatives] = [] } = this.#match(object, project) ?? {};
      if (!composite || !composition || alternatives.length > 0) return undefined;
      const key = hashOf([composite.address, composite.value]);
      if (!settled.has(key) && settled.size < MAX_SETTLED && composite.address.split("#").length <= MAX_NESTING) {
        settled.set(key, undefined).set(key, render(composition.object, composite, cluster).settled);
      }
      return settled.get(key);
    };
    const cluster = { ...this.#cluster, project, settle, use: this.#use };
    return cluster;
  }

  #instantiate(composition: ProjectObject, composite: Composite, output: Output, depth: number, start: number): void {
    this.#used.add(composition);
    const { origin, address } = composite;
    if (origin && parseComposition(composition.object).otherSteps.length > 0) {
      const reason = `${describe(origin)} is passed to a function in ${describe(composition.object)} that is not read. ${RENDER_ADVICE}`;
      output.unreadInputs.push({
        ...unreadObject(origin, "function", "unsupported", reason),
        fingerprint: inputFingerprint(origin.value),
        hides: { addresses: [address] },
      });
    }
    for (const { object, failure } of render(composition.object, composite, this.#clusterOf(output.project))
      .resources) {
      if (!failure) {
        output.objects.push(object);
        this.expand(object, output, depth + 1, start);
      } else if (isAccess(object.value) || this.#compositions.isNearAccess(object.value)) {
        const owner = origin ? ` for ${describe(origin)}` : "";
        const reason = `${describe(object)} is not rendered${owner}: ${failure.reason}. One that exists already is left as it is.`;
        const unreadInput = unreadObject(object, "patch", "unreadable", reason, failure.span);
        output.unreadInputs.push({
          ...unreadInput,
          fingerprint: hashOf(failure.reason),
          hides: { addresses: [addressOf(object)] },
        });
      }
    }
  }
}

const RENDER_ADVICE = `Give the output of ${code("crossplane render")} with ${code("--rendered-head")}, or under ${code("rendered")} in the config.`;
