/** The edges out of a role, user or group: each technique, evaluated against each target that its policies can reach. */
import { unique, uniqueBy } from "../../../../core/collections.ts";
import { objectKey, type Slot, splitObject } from "../../../../core/entry.ts";
import { hasSymbol, hasUnknown, isSymbol } from "../../../../core/symbol.ts";
import { code, listOf } from "../../../../core/text.ts";
import { principalOfArn } from "../../../../policy/arn.ts";
import { isAwsManaged } from "../../../../policy/managed.ts";
import { all, type Tristate } from "../../../../policy/tristate.ts";
import { hasWildcard, mayOverlap } from "../../../../policy/wildcard.ts";
import { type Edge, type GraphView, type Names, type Principal, principalKey } from "../../../graph.ts";
import type { AttachedPolicy } from "../attached-policies.ts";
import { documentSlot, objectSlot } from "../model.ts";
import { powerOf } from "../powers.ts";
import { assumeAsCaller, rolesTrusting, trustSlot, trustsService } from "./assume.ts";
import { type Caller, callerOf, commercial, type Decision, type Facts, REFUSED } from "./caller.ts";
import {
  accountAdministrator,
  accountPrincipal,
  iamPrincipal,
  policyName,
  powerUser,
  slotOfPrincipal,
} from "./principals.ts";
import {
  type Actions,
  ADD_POLICY,
  ASSUME_ROLE,
  CREATE,
  ISSUE_CREDENTIALS,
  JOIN_GROUP,
  LIFT_BOUNDARY,
  PASS_ROLE,
  POWER_USER_ACTIONS,
  RESTORE_POLICY,
  REWRITE_POLICY,
  REWRITE_TRUST,
  WORKLOADS,
} from "./techniques.ts";

const ADMINISTRATOR_ACCESS = "arn:aws:iam::aws:policy/AdministratorAccess";
const UNBOUNDED: Facts = { "iam:permissionsboundary": null, "iam:policyarn": ADMINISTRATOR_ACCESS };

const CAN_START = "A workload on a path is taken to have all else that it needs to start, such as a subnet.";
const IS_IN_USE = "Which workload has which role is not read, so a role that trusts a service is taken to be in use.";

/** A decision, and the actions that it rests on. */
interface Means extends Decision {
  readonly actions: readonly string[];
}

const NONE: Means = { ...REFUSED, actions: [] };

function given(answer: Tristate, slots: readonly Slot[] = []): Means {
  return { answer, slots, actions: [] };
}

function together(...parts: readonly Means[]): Means {
  const answer = all(parts.map((part) => part.answer));
  return {
    answer,
    slots: parts.flatMap(({ slots }) => slots),
    actions: unique(parts.flatMap(({ actions }) => actions)),
  };
}

function best(choices: readonly Means[]): Means {
  return choices.find(({ answer }) => answer === "yes") ?? choices.find(({ answer }) => answer === "maybe") ?? NONE;
}

/** Whether its boundary would leave it able to hand out any right. */
function boundaryAllowsAll(caller: Caller): Tristate {
  return caller.isWithinBoundary(
    caller.request("iam:AttachRolePolicy", `arn:aws:iam::${caller.slot.place}:role/any`, UNBOUNDED),
  );
}

export class CallerEdges {
  readonly #view: GraphView;
  readonly #caller: Caller;
  readonly #through: Principal | undefined;

  constructor(view: GraphView, caller: Caller, through?: Principal) {
    this.#view = view;
    this.#caller = caller;
    this.#through = through;
  }

  list(): Edge[] {
    const held = this.#administration();
    // An administrator's other edges lead nowhere that the administrator's own node does not.
    if (held.some(({ isCertain }) => isCertain)) return held;
    const hops = [...this.#assuming(), ...this.#rewritingTrust(), ...this.#credentials(), ...this.#workloads()];
    return [
      ...this.#raising(this.#caller),
      ...this.#creating(),
      ...this.#joining(),
      ...hops,
      ...uniqueBy(hops, ({ to, isCertain }) => `${principalKey(to)} ${isCertain}`).flatMap((hop) =>
        this.#raisingThrough(hop),
      ),
      ...held,
      ...this.#powerUse(),
    ];
  }

  #may(actions: string | readonly string[], resource?: string | Slot, facts?: Facts): Means {
    return best(
      [actions].flat().map((action) => ({ ...this.#caller.may(action, resource, facts), actions: [action] })),
    );
  }

  #edge(to: Principal, means: Means, how: (names: Names) => string): Edge[] {
    if (means.answer === "no" || principalKey(to) === principalKey(this.#caller.principal)) return [];
    const label = means.actions.map(code).join(", ");
    const describe = (names: Names) => `can use ${listOf(means.actions.map(code))} to ${how(names)}`;
    return [
      { from: this.#caller.principal, to, label, describe, isCertain: means.answer === "yes", slots: means.slots },
    ];
  }

  get #administrator(): Principal {
    return accountAdministrator(this.#caller.slot.place);
  }

  /** The objects of a type that the actions may be allowed on. `listed` gives them all, for a wildcard. */
  #targets(type: "role" | "user" | "group", actions: readonly string[], listed?: () => Slot[]): Slot[] {
    const { place } = this.#caller.slot;
    const patterns = unique(actions.flatMap((action) => this.#caller.resourcesFor(action))).filter(
      (pattern) => !pattern.endsWith("/${aws:username}") && mayOverlap(pattern, `arn:aws:iam::*:${type}/*`),
    );
    if (patterns.length === 0) return [];
    if (this.#through) return this.#through.type === type ? [slotOfPrincipal(this.#through) ?? []].flat() : [];
    const isExact = (pattern: string) =>
      !hasWildcard(pattern) &&
      !pattern.includes("${") &&
      principalOfArn(pattern) !== undefined &&
      !hasUnknown(pattern.replace(place, ""));
    const exact = patterns.filter(isExact).flatMap((arn) => principalOfArn(arn) ?? []);
    const named = exact.map(({ account, on }) => objectSlot(account, on));
    if (patterns.every(isExact)) return named;
    const scope = { kind: type === "role" ? "trust" : type, place, item: [] } as const;
    if (patterns.some(hasWildcard)) this.#view.need([scope]);
    const others = listed?.() ?? this.#view.state.within(scope).map(({ on }) => objectSlot(place, on));
    return uniqueBy([...named, ...others], objectKey);
  }

  /** IAM's own actions reach only the caller's account. */
  #localTargets(type: "role" | "user" | "group", actions: readonly string[], listed?: () => Slot[]): Slot[] {
    return this.#targets(type, actions, listed).filter(({ place }) => place === this.#caller.slot.place);
  }

  #administration(): Edge[] {
    const { policies, principal } = this.#caller;
    const isHeld = powerOf(policies) !== undefined;
    const isUnread = ({ policy }: AttachedPolicy) =>
      !policy ||
      policy.opaque.length > 0 ||
      policy.statements.some(
        (s) => s.effect === "Allow" && s.actions?.some(isSymbol) && s.resources?.some((r) => r === "*" || isSymbol(r)),
      );
    const isFull = (grant: AttachedPolicy) => powerOf({ grants: [grant], boundaries: [] }) !== undefined;
    const source = policies.grants.find(isFull) ?? policies.grants.find(isUnread);
    const bounded = source ? boundaryAllowsAll(this.#caller) : "no";
    if (!source || bounded === "no" || (!isHeld && isFull(source) && bounded === "yes")) return [];
    const isCertain = isHeld && bounded === "yes";
    const describe = (names: Names) =>
      `${isCertain ? "holds" : "is administrator through"} ${policyName(names, source)}`;
    const slots = [source.entry, ...source.slots];
    return [{ from: principal, to: this.#administrator, label: "holds", describe, isCertain, slots, hasOwnRule: true }];
  }

  #powerUse(): Edge[] {
    const { principal, slot } = this.#caller;
    const [source] = this.#caller.allowing(POWER_USER_ACTIONS[0]);
    if (!source) return [];
    const { answer, slots } = together(...POWER_USER_ACTIONS.map((action) => this.#may(action, "*")));
    if (answer !== "yes") return [];
    const describe = (names: Names) => `may use nearly every service through ${policyName(names, source)}`;
    return [{ from: principal, to: powerUser(slot.place), label: "holds", describe, isCertain: true, slots }];
  }

  #assuming(): Edge[] {
    const { principal, slot } = this.#caller;
    // IAM cannot be asked which roles trust a principal, short of listing them.
    if (!this.#through && !this.#view.isNew(slot))
      this.#view.needToFollow([{ kind: "trust", place: slot.place, item: [] }]);
    const delegating = () => rolesTrusting(this.#view, [principalKey(accountPrincipal(slot.place))]);
    const roles = this.#through
      ? [slotOfPrincipal(this.#through) ?? []].flat().filter(({ kind }) => kind === "role")
      : [
          ...rolesTrusting(this.#view, [principalKey(principal), principalKey(accountPrincipal("*"))]),
          ...(this.#caller.isKnown ? this.#targets("role", [ASSUME_ROLE], delegating) : delegating()),
        ];
    return uniqueBy(roles, objectKey)
      .filter((role) => objectKey(role) !== objectKey(slot))
      .flatMap((role) => assumeAsCaller(this.#view, this.#caller, role, this.#through !== undefined));
  }

  #rewritingTrust(): Edge[] {
    return this.#localTargets("role", [REWRITE_TRUST]).flatMap((role) => {
      const request = this.#caller.request(ASSUME_ROLE, role);
      const isDenied = this.#caller.isDenied(request) === "yes";
      const to = iamPrincipal(role);
      return this.#edge(
        to,
        isDenied ? NONE : this.#may(REWRITE_TRUST, role),
        (names) => `let itself into ${to.describe(names)}`,
      );
    });
  }

  #credentials(): Edge[] {
    return this.#localTargets("user", ISSUE_CREDENTIALS).flatMap((user) => {
      const to = iamPrincipal(user);
      return this.#edge(to, this.#may(ISSUE_CREDENTIALS, user), (names) => `sign in as ${to.describe(names)}`);
    });
  }

  #joining(): Edge[] {
    if (this.#caller.principal.type === "role") return [];
    return this.#localTargets("group", [JOIN_GROUP]).flatMap((group) => {
      const to = iamPrincipal(group);
      const means = together(this.#may(JOIN_GROUP, group), given(boundaryAllowsAll(this.#caller)));
      return this.#edge(to, means, (names) => `join ${to.describe(names)}`);
    });
  }

  #workloads(): Edge[] {
    const { place } = this.#caller.slot;
    const every = (actions: Actions) => together(...actions.map((choices) => this.#may(choices)));
    return WORKLOADS.flatMap(({ noun, services, start, takeOver = [] }) => {
      const trusting = () => rolesTrusting(this.#view, services).filter((role) => role.place === place);
      const trusted = (role: Slot) => given(trustsService(this.#view, role, services), [trustSlot(role)]);
      const starts = this.#caller.allowing(PASS_ROLE).length > 0 ? best(start.map(every)) : NONE;
      const passed = (starts.answer === "no" ? [] : this.#localTargets("role", [PASS_ROLE], trusting)).flatMap(
        (role) => {
          const passes = best(
            services.map((service) => this.#may(PASS_ROLE, role, { "iam:passedtoservice": service })),
          );
          if (passes.answer === "no") return [];
          const to = iamPrincipal(role);
          return this.#edge(
            to,
            together(passes, starts, trusted(role)),
            (names) => `run its own ${noun} as ${to.describe(names)}`,
          ).map((edge) => ({ ...edge, assumption: CAN_START }));
        },
      );

      // IAM does not say which workload has which role. Only a right over all of them is sure to cover the role's.
      const takes = best(
        takeOver.map(([resource, actions]) => {
          const some = every(actions);
          if (some.answer === "no") return NONE;
          const arn = `arn:aws:${resource.replace(":", () => `:*:${place}:`)}`;
          const [first = []] = actions;
          const isOnType = [first]
            .flat()
            .some((action) => this.#caller.resourcesFor(action).some((pattern) => mayOverlap(pattern, arn)));
          const onAll = this.#may(first, arn);
          return isOnType ? together(onAll.answer === "no" ? given("maybe") : onAll, some) : NONE;
        }),
      );
      if (takes.answer === "no") return passed;
      this.#view.need([{ kind: "trust", place, item: [] }]);
      const roles = trusting().filter(
        (role) => !this.#through || principalKey(iamPrincipal(role)) === principalKey(this.#through),
      );
      const taken = roles.flatMap((role) => {
        const to = iamPrincipal(role);
        return this.#edge(
          to,
          together(takes, trusted(role)),
          (names) => `take over any ${noun} that runs as ${to.describe(names)}`,
        );
      });
      return [...passed, ...taken.map((edge) => ({ ...edge, isAssumed: true, assumption: IS_IN_USE }))];
    });
  }

  /** The ways in which the caller can give every right to `target`, which may be itself. */
  #raising(target: Caller, reached: Means = given("yes")): Edge[] {
    const { policies, self } = target;
    const [type] = splitObject(self.on);
    const whom = (names: Names) =>
      target === this.#caller ? "itself" : `${target.principal.describe(names)}, and act as it`;
    const boundary = policies.boundaries[0]?.arn;
    const facts = { ...UNBOUNDED, "iam:permissionsboundary": boundary ? commercial(boundary) : null };
    const rewrites = (attached: readonly AttachedPolicy[]) =>
      attached.flatMap(({ arn, entry }) => {
        const document = arn && !isAwsManaged(arn) && documentSlot(entry.place, arn);
        if (!document) return [];
        const policy = objectSlot(entry.place, document.on);
        return [
          together(this.#may(REWRITE_POLICY, policy), given("yes", [entry])),
          // What its older versions allow is not read.
          together(this.#may(RESTORE_POLICY, policy), given("maybe", [entry])),
        ];
      });
    const groups = [
      ...(target.principal.type === "group" ? [target.slot] : []),
      ...(type === "user"
        ? this.#view.state.within({ kind: "membership", place: self.place, item: [target.principal.name] })
        : []),
    ];
    const adds = best([
      this.#may(ADD_POLICY[type] ?? [], self, facts),
      ...groups.map((group) =>
        together(this.#may(ADD_POLICY.group ?? [], objectSlot(group.place, group.on), facts), given("yes", [group])),
      ),
      ...rewrites(policies.grants),
    ]);
    const lifts = boundary
      ? best([
          this.#may(LIFT_BOUNDARY[type] ?? [], self, { "iam:permissionsboundary": null }),
          ...rewrites(policies.boundaries),
        ])
      : NONE;
    if (adds.answer === "no" && lifts.answer === "no") return [];
    const isOnlyBounded = lifts.answer !== "no" && powerOf({ ...policies, boundaries: [] }) !== undefined;
    const means = isOnlyBounded ? lifts : together(adds, best([given(boundaryAllowsAll(target)), lifts]));
    return this.#edge(this.#administrator, together(means, reached), (names) => `give every right to ${whom(names)}`);
  }

  #raisingThrough({ to, isCertain, slots, safeguards, assumption }: Edge): Edge[] {
    const slot = slotOfPrincipal(to);
    const editing = [
      REWRITE_POLICY,
      RESTORE_POLICY,
      ...(ADD_POLICY[to.type] ?? []),
      ...(LIFT_BOUNDARY[to.type] ?? []),
      ...(to.type === "user" ? (ADD_POLICY.group ?? []) : []),
    ];
    if (!slot || !editing.some((action) => this.#caller.allowing(action).length > 0)) return [];
    const edges = this.#raising(callerOf(this.#view, to, slot), given(isCertain ? "yes" : "maybe", slots));
    return edges.map((edge) => ({ ...edge, safeguards, assumption }));
  }

  /** A new role can be made to trust its maker, and a new user needs credentials. */
  #creating(): Edge[] {
    const { place } = this.#caller.slot;
    return Object.entries(CREATE).flatMap(([type, create]) => {
      const adding = ADD_POLICY[type] ?? [];
      const patterns = unique([create, ...adding].flatMap((action) => this.#caller.resourcesFor(action)));
      const arns = patterns.flatMap((pattern) => {
        const name =
          new RegExp(`:${type}/(.*)$`, "s").exec(pattern)?.[1] ??
          (pattern.endsWith("*") || hasSymbol(pattern) ? "*" : "");
        return hasWildcard(name) ? [`arn:aws:iam::${place}:${type}/${name.replace(/[*?]/g, "x")}`] : [];
      });
      const choices = arns.map((arn) => {
        const isShutOut = this.#caller.isDenied(this.#caller.request(ASSUME_ROLE, arn)) === "yes";
        const enters = type === "user" ? this.#may(ISSUE_CREDENTIALS, arn) : given(isShutOut ? "no" : "yes");
        return together(this.#may(adding, arn, UNBOUNDED), this.#may(create, arn, UNBOUNDED), enters);
      });
      return this.#edge(this.#administrator, best(choices), () => `make a ${type} with every right, and act as it`);
    });
  }
}
