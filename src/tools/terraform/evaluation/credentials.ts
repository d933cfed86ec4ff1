import { getOrCompute } from "../../../core/collections.ts";
import { asList, hashOf, type Json } from "../../../core/json.ts";
import type { Credentials } from "../../../core/resource.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import type { ModuleInstance } from "./module.ts";
import { type Provider, providerNamed } from "./provider.ts";
import type { ResourceInstance } from "./resource.ts";
import { restsOnDefaults } from "./variables.ts";

/** The arguments with which a provider block signs in as someone other than the environment's own identity. */
const AWS_SIGN_IN = [
  "profile",
  "access_key",
  "shared_config_files",
  "shared_credentials_files",
  "shared_credentials_file",
];
const GOOGLE_SIGN_IN = ["impersonate_service_account", "credentials", "access_token", "external_credentials"];

const ofProviders = new WeakMap<Provider, () => Credentials | undefined>();

/** What the resource's provider says about whose account it writes to. Undefined if it leaves that to the environment. */
export function credentialsOf(instance: ResourceInstance): Credentials | undefined {
  const { provider, type, instanceKey } = instance;
  const root = rootOf(instanceKey.context.module);
  if (!type.startsWith("google_"))
    return getOrCompute(ofProviders, provider, () => root.run.tracer.once(() => awsCredentials(provider, root)))();
  return instance.given("project") ? undefined : googleCredentials(provider, root);
}

/** `asking` holds the providers whose credentials are being resolved, which stops a cycle in broken code. */
function awsCredentials(
  provider: Provider,
  root: ModuleInstance,
  asking: readonly Provider[] = [],
): Credentials | undefined {
  const { tracer, spec } = root.run;
  const { value, notes } = tracer.collect(() => {
    const role = provider.actor();
    const signIn = role ? [["assume_role", role] as const] : given(provider, AWS_SIGN_IN);
    const [allowed, forbidden] = [ids(provider, "allowed_account_ids"), ids(provider, "forbidden_account_ids")];
    return { signIn, allowed, forbidden, named: provider.namedAccount() };
  });
  const { signIn, allowed, forbidden, named } = value;
  const account = provider.account();
  const result = (name: string, isAccountKnown: boolean) => ({
    setting: code(name),
    id: hashOf(signIn),
    isAccountKnown,
  });

  if (provider.isUnresolved) return result(provider.key, false);
  if (forbidden.includes(account)) return result("forbidden_account_ids", false);
  if (allowed.length > 0 && !hasSymbol(allowed) && !allowed.includes(account))
    return result("allowed_account_ids", false);
  const ask = (other: Provider) =>
    asking.includes(other) ? result(other.key, false) : awsCredentials(other, root, [...asking, provider]);
  const isAssumed =
    restsOnDefaults(root, notes) ||
    notes.some((note) => note.kind === "account" && ask(note.provider)?.isAccountKnown === false);
  const name = signIn[0]?.[0] ?? (named || hasSymbol(allowed) ? "allowed_account_ids" : undefined);
  if (!name && !isAssumed) return undefined;
  const usual = providerNamed(root, "aws");
  const isConfigured = spec.settings.configures.account && account === spec.settings.account;
  const isKnown = () => {
    if (named) return !isAssumed || isConfigured;
    if (provider === usual) return isConfigured;
    const shared = ask(usual);
    return shared?.id === hashOf(signIn) && shared.isAccountKnown && usual.account() === account;
  };
  return result(name ?? provider.key, isKnown());
}

function googleCredentials(provider: Provider, root: ModuleInstance): Credentials | undefined {
  const project = provider.field("project") || undefined;
  const signIn = given(provider, GOOGLE_SIGN_IN);
  const name = provider.isUnresolved ? provider.key : project ? "project" : signIn[0]?.[0];
  if (!name) return undefined;
  const isNamed = project
    ? !hasSymbol(project)
    : provider.actor()?.endsWith(`@${provider.googleProject()}.iam.gserviceaccount.com`);
  const isConfigured =
    root.run.spec.settings.configures.googleProject && provider === providerNamed(root, provider.name);
  return { setting: code(name), id: hashOf(signIn), isAccountKnown: isNamed || isConfigured };
}

function rootOf(module: ModuleInstance): ModuleInstance {
  return module.caller ? rootOf(module.caller.context.module) : module;
}

function given(provider: Provider, names: readonly string[]): (readonly [string, Json])[] {
  return names.map((name) => [name, provider.field(name)] as const).filter(([, value]) => asList(value).some(Boolean));
}

function ids(provider: Provider, name: string): string[] {
  return asList(provider.field(name)).map(String);
}
