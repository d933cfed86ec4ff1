const GITHUB_COM = ["github.com", "api.github.com"];

/**
 * The environment's token, if github.com issued it. Actions on GitHub Enterprise Server and ghe.com, and `gh` with
 * `GH_HOST`, use the same variables for tokens of their own host.
 */
export function githubComToken(env: NodeJS.ProcessEnv): string | undefined {
  const named = [env.GITHUB_SERVER_URL, env.GITHUB_API_URL, env.GH_HOST && `https://${env.GH_HOST}`];
  const isElsewhere = named.some((url) => url && !(URL.canParse(url) && GITHUB_COM.includes(new URL(url).host)));
  return isElsewhere ? undefined : env.GH_TOKEN || env.GITHUB_TOKEN || undefined;
}
