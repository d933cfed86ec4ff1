import type { RepositoryConfig } from "../../config/repository.ts";
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import type { Span } from "../../core/resource.ts";
import { ackController } from "../ack/controller.ts";
import { interpretAck } from "../ack/resource.ts";
import { configConnectorController } from "../config-connector/controller.ts";
import { interpretConfigConnector } from "../config-connector/resource.ts";
import { withoutUnsetResources } from "../config-connector/setters.ts";
import { COMPOSITION_GROUP } from "../crossplane/kinds.ts";
import { interpretCrossplane, prerequisiteOf } from "../crossplane/resource.ts";
import { unwrittenInput } from "../crossplane/unread-inputs.ts";
import type { Deployers } from "../kubernetes/gitops/projects.ts";
import { groupOf, kindOf } from "../kubernetes/metadata.ts";
import type { ProjectObject } from "../kubernetes/object-index.ts";
import { type KubernetesProject, ObjectIndex } from "../kubernetes/object-index.ts";
import { addressOf, type KubeObject } from "../kubernetes/objects.ts";
import { readKubernetesProjects } from "../kubernetes/projects.ts";
import { withScaffolds } from "../kubernetes/scaffolds.ts";
import { unreadSubstitutions, variablesIn } from "../kubernetes/unfollowed-substitutions.ts";
import { isShared } from "../kubernetes/unread-inputs.ts";
import type { ManifestReader, ParsedProject } from "../project.ts";
import { inputScope } from "./align.ts";
import { type ClusterContext, withConfiguredAccount } from "./connection.ts";
import { outsideSources, withoutSources } from "./rendered-sources.ts";
import type { Interpretation } from "./resource.ts";

/** Reads the manifests once, for all controllers. */
export const readClusters: ManifestReader = async (snapshot, options) => {
  const { config } = options;
  const { projects, deployers } = await readKubernetesProjects(snapshot, options, "kubernetes");
  const members = await withComposed(
    projects.map((member) => withoutSources(member, config)),
    config,
  );
  const cluster = { objectIndex: new ObjectIndex(members), config };
  const read = await Promise.all(
    members.map(async (member) => ({
      member,
      parsed: await withScaffolds(
        await withoutUnsetResources(parseProject(member, cluster), snapshot),
        snapshot,
        options,
      ),
    })),
  );
  const variables = variablesIn(
    read.flatMap(({ parsed }) => parsed.resources),
    members.flatMap(({ objects }) => objects),
  );
  const holding = read
    .map(({ member, parsed }) => ({
      ...parsed,
      unreadInputs: [...parsed.unreadInputs, ...unreadSubstitutions(member.objects, variables)],
    }))
    .filter(
      ({ resources, unreadInputs, unwritten = [], prerequisites = [] }) =>
        resources.length + unreadInputs.length + unwritten.length + prerequisites.length > 0,
    );
  if (!deployers) return holding;
  const unreadInputs = outsideSources(deployers.unreadInputs, config);
  return [...holding, projectOfDeployers({ ...deployers, unreadInputs }, members)];
};

/** Head must say what it deploys even where no access is left in it. */
function projectOfDeployers(
  { gitOps, unreadInputs, consumed }: Deployers,
  members: readonly KubernetesProject[],
): ParsedProject {
  const byDeployment = groupBy(members, ({ project }) => project.deployment?.id);
  const deployments = gitOps.deployments.map((deployment) => {
    const owners = (byDeployment.get(deployment.id) ?? byDeployment.get(undefined) ?? [])
      .flatMap(({ objects }) => objects.flatMap(({ composed }) => composed?.owner ?? []))
      .filter(({ span }) => deployment.files.includes(span.file));
    return { ...deployment, owners: unique(owners).map(addressOf) };
  });
  const settings = { mode: "review", bound: false, actors: [], varFiles: [], variables: {} } as const;
  const configures = { account: false, googleProject: false };
  return {
    project: {
      ...settings,
      configures,
      id: "gitops:.",
      tool: "kubernetes",
      root: ".",
      includes: [],
      isPlaceholder: true,
    },
    gitOps: { ...gitOps, deployments },
    resources: [],
    unreadInputs,
    consumed,
    assumptions: [],
    moves: [],
    forgets: [],
    secrets: [],
    inputs: [""],
  };
}

async function withComposed(members: KubernetesProject[], config: RepositoryConfig): Promise<KubernetesProject[]> {
  if (!members.some(({ objects }) => objects.some(({ value }) => groupOf(value) === COMPOSITION_GROUP))) return members;
  const { compose } = await import("../crossplane/composition/compose.ts");
  return compose(members, config);
}

/** Besides resources: the claims that were expanded, and what expands them and connects them to an account. */
function consumedBy(objects: readonly KubeObject[]): Span[] {
  const expanded = new Set(objects.map(({ composed }) => composed?.composite));
  const isRead = (object: KubeObject) =>
    expanded.has(addressOf(object)) ||
    groupOf(object.value) === "render.crossplane.io" ||
    (groupOf(object.value) === COMPOSITION_GROUP && kindOf(object.value) === "Composition") ||
    (kindOf(object.value).endsWith("ProviderConfig") && /\b(aws|gcp)\b/.test(groupOf(object.value)));
  const owners = unique(objects.flatMap(({ composed }) => composed?.owner ?? []));
  return [...objects.filter(isRead), ...owners].map(({ span }) => span);
}

function interpretObject(placed: ProjectObject, cluster: ClusterContext): Interpretation {
  const { value } = placed.object;
  if (ackController.supports(value)) return interpretAck(placed, cluster);
  if (configConnectorController.supports(value)) return interpretConfigConnector(placed, cluster);
  return interpretCrossplane(placed, cluster);
}

function parseProject(
  { project, objects, unreadInputs, assumptions, rendering, chart }: KubernetesProject,
  cluster: ClusterContext,
): ParsedProject {
  const interpretations = objects.map((object) => interpretObject({ object, project }, cluster));
  const actors = unique([...project.actors, ...interpretations.flatMap(({ actor }) => actor ?? [])]);
  const allUnread = [...unreadInputs, ...interpretations.flatMap((each) => each.unreadInputs)];
  const scope = inputScope(project);
  return {
    project: { ...project, actors },
    resources: withConfiguredAccount(
      interpretations.flatMap(({ resource }) => resource ?? []),
      project,
    ).map((resource) => (rendering?.assumptions.length ? { ...resource, assumed: true } : resource)),
    unreadInputs: uniqueBy(allUnread, (unreadInput) => unreadInput.id + unreadInput.fingerprint).map((unreadInput) => ({
      ...unreadInput,
      id: isShared(unreadInput) ? unreadInput.id : scope + unreadInput.id,
    })),
    ...(project.mode === "manage" && {
      unwritten: objects
        .flatMap((object) => unwrittenInput(object) ?? [])
        .map((unreadInput) => ({ ...unreadInput, id: scope + unreadInput.id })),
    }),
    prerequisites: objects.flatMap((object) => prerequisiteOf({ object, project }, cluster) ?? []),
    consumed: [...consumedBy(objects), ...(rendering?.consumed ?? [])],
    ...(chart && { chart }),
    ...(rendering && { isPartlyRead: true }),
    assumptions,
    moves: [],
    forgets: [],
    secrets: [],
    // A file anywhere can hold a Ref's target, a provider config or a Composition.
    inputs: [""],
  };
}
