import { afterAll, afterEach, beforeEach, expect } from "vitest";
import { attachment as attached } from "../../src/services/aws/iam/model.ts";
import type { Edits } from "../stand-ins/github/git.ts";
import type { Pull } from "../stand-ins/github/pull.ts";
import type { RepositoryOptions } from "../stand-ins/github/repository.ts";
import { type AppOptions, prepareApp, REPOSITORY } from "../support/app.ts";
import { attachment, config, FULL, managed } from "./manifests.ts";

const saidOn = (pull: Pull, topic: string) => pull.said.filter((body) => body.startsWith(`<!-- latchkey:${topic}`));

function only(pull: Pull, topic: string) {
  const bodies = saidOn(pull, topic);
  expect(bodies.length, `comments on ${topic}`).toBeLessThanOrEqual(1);
  return bodies[0];
}

export const planOf = (pull: Pull) => only(pull, "plan");
export const resultOf = (pull: Pull) => only(pull, "result");
export const replyOn = (pull: Pull) => saidOn(pull, "reply").at(-1);
export const applyCommandOf = (pull: Pull) => /\/apply [0-9a-f]+/.exec(planOf(pull))?.[0] ?? "no command on offer";

/** One server for all the tests of a file, with GitHub and the clouds emptied before each. */
export async function useApp(options?: AppOptions) {
  const prepared = await prepareApp(options);
  await prepared.postpone("recover", "resume");
  const app = { ...prepared, server: await prepared.serve() };
  const { github, clouds } = app;
  beforeEach(app.reset);
  afterEach(() => app.settled());
  afterAll(app.stop);

  /** Does something on GitHub, and waits until the App has dealt with it. */
  async function done<T>(result: T) {
    await app.settled();
    return result;
  }

  const grant = (policy: string, role = "reports") => attached(clouds.account, `role/${role}`, managed(policy));

  return {
    ...app,
    done,
    grant,

    /** By default, in `manage` mode, with a role that has what `s3.yaml` attaches. */
    repository(files: Edits = {}, settings?: RepositoryOptions & { name?: string }) {
      clouds.seed([grant(FULL)]);
      const start = { ...config("manage"), "s3.yaml": attachment(FULL), ...files };
      return github.createRepository(settings?.name ?? REPOSITORY, start, settings);
    },

    policiesOf: (role = "reports") =>
      clouds
        .entries({ kind: "attachment", on: `role/${role}` })
        .map(({ item }) => item[0].split("/").at(-1))
        .sort(),

    async arm(pull: Pull) {
      await app.settled();
      pull.review("reviewer");
      pull.comment("reviewer", applyCommandOf(pull));
      return done(pull);
    },

    async land(pull: Pull, method?: Parameters<Pull["merge"]>[0]) {
      await this.arm(pull);
      pull.merge(method);
      return done(pull);
    },
  };
}
