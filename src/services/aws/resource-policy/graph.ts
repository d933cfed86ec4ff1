/** A resource policy adds no edge to the access graph. It has a say in who may use its resource. */
import { type Entry, type Slot, splitObject } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import { isAwsAccount, regionalPlace, splitPlace } from "../../../core/places.ts";
import { mayEqual } from "../../../core/symbol.ts";
import { type Arn, formatArn, parseArn } from "../../../policy/arn.ts";
import { contains, hasWildcard } from "../../../policy/wildcard.ts";
import { policyOf } from "../../documents.ts";
import { type GraphView, NO_EDGES, principalKey, type ServiceGraph } from "../../graph.ts";
import { namedIn } from "../iam/graph/assume.ts";
import { iamGraph } from "../iam/graph/index.ts";
import { accountPrincipal } from "../iam/graph/principals.ts";
import { joinStatements } from "./statements.ts";

/** Another kind on the same resources that is held as statements, and allows as the policy's own do: a key's grants. */
export interface FurtherStatements {
  readonly kind: Kind;
  /** False where a setting of the resource disables the entry. */
  isInForce?(entry: Entry, view: GraphView): boolean;
}

interface PolicyKind {
  /** The service, as ARNs name it. */
  readonly id: string;
  readonly kind: Kind;
  readonly objectType: string;
  readonly mustAllow: boolean;
  readonly nameInArn: ((resource: string) => string) | undefined;
  readonly further: FurtherStatements | undefined;
}

export function resourcePolicyGraph({ id, kind, objectType, mustAllow, nameInArn, further }: PolicyKind): ServiceGraph {
  const kinds = further ? [kind, further.kind] : [kind];
  const typePrefix = new RegExp(`^${objectType}[/:]`);
  // `BUCKET/KEY`, `QUEUE` and `key/ID` all name their object first, after its type if they have that.
  const nameIn = ({ resource }: Arn) => nameInArn?.(resource) ?? resource.replace(typePrefix, "").split("/")[0] ?? "";
  const isOn = (slot: Slot, arn: Arn | undefined) =>
    arn?.service === id &&
    splitObject(slot.on)[1] === nameIn(arn) &&
    (arn.account === "" || mayEqual(splitPlace(slot).account, arn.account));
  return {
    ...NO_EDGES,
    openings({ slot, before, after }, change) {
      if (!kinds.includes(slot.kind) || !change.guarded.some(({ resource }) => isOn(slot, parseArn(resource))))
        return [];
      const { account } = splitPlace(slot);
      const named = [before, after].flatMap((entry) =>
        entry ? namedIn({ ...entry, place: account }, change.after) : [],
      );
      const wide = [account, "*"].map((one) => principalKey(accountPrincipal(one)));
      const hadDeny = before && policyOf(before).statements.some(({ effect }) => effect === "Deny");
      const reachesAll = hadDeny || named.some((principal) => wide.includes(principalKey(principal)));
      return [...named, ...(reachesAll ? iamGraph.principals(change.after, [account]) : [])].map((from) => ({ from }));
    },
    principals: (view) =>
      kinds
        .flatMap((each) => view.entriesOf(each))
        .flatMap((entry) => namedIn({ ...entry, place: splitPlace(entry).account }, view)),
    resourcesMatching(pattern, entries) {
      const arn = parseArn(pattern);
      if (arn?.service !== id || ![arn.region, arn.account, nameIn(arn)].some(hasWildcard)) return [];
      const glob = nameIn(arn);
      const prefix = typePrefix.exec(arn.resource)?.[0] ?? "";
      const suffix = arn.resource.slice(prefix.length + glob.length);
      // A final `*` also matches what lies in the resource, as `logs*` does `logs/KEY`.
      const suffixes = suffix === "" && glob.endsWith("*") ? ["", "/*"] : [suffix];
      const filled = (part: string, value = "") => (hasWildcard(part) && contains(part, value) ? value : part);
      return [...entries]
        .filter((entry) => kinds.includes(entry.kind) && contains(glob, splitObject(entry.on)[1]))
        .flatMap((entry) => {
          const { account, region } = splitPlace(entry);
          const placed = { ...arn, account: filled(arn.account, account), region: filled(arn.region, region) };
          return suffixes.map((end) => formatArn({ ...placed, resource: prefix + splitObject(entry.on)[1] + end }));
        });
    },
    resourcePolicy(text, view, callerAccount) {
      const arn = parseArn(text);
      if (arn?.service !== id || hasWildcard(nameIn(arn))) return undefined;
      const held = kinds.flatMap((each) => view.entriesOf(each)).filter((entry) => isOn(entry, arn));
      const slots = held.filter(
        (entry) =>
          entry.place === held[0]?.place && (entry.kind === kind || further?.isInForce?.(entry, view) !== false),
      );
      const entry = joinStatements(slots);
      const account = arn.account || callerAccount;
      const place = entry?.place ?? (arn.region ? regionalPlace(account, arn.region) : account);
      if (isAwsAccount(account) && !hasWildcard(place))
        view.need(kinds.map((each) => ({ kind: each, place, on: `${objectType}/${nameIn(arn)}`, item: [] })));
      return entry && { entry, slots, mustAllow: mustAllow && entry.kind === kind };
    },
  };
}
