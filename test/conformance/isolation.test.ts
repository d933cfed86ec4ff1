import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { runIsolated } from "./support/isolated-tofu.ts";

async function listen() {
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address().port;
}

test("an isolated program reaches the listed port alone, and its proxy and metadata host refuse", async () => {
  const [listed, other] = [await listen(), await listen()];
  const script = `
    const urls = ["http://127.0.0.1:${listed}", "http://127.0.0.1:${other}", process.env.HTTPS_PROXY, "http://" + process.env.GCE_METADATA_HOST];
    Promise.all(urls.map((url) => fetch(url).then(({ status }) => status, ({ cause }) => cause.code)))
      .then((answers) => console.log(...answers.map(String), ...Object.keys(os.networkInterfaces())));`;
  const { stdout } = await runIsolated(process.execPath, ["-e", script], { ports: [listed] });
  expect(stdout.trim()).toBe("200 ECONNREFUSED 403 403 lo");
});

test("without `unshare` the program does not start", async () => {
  const cwd = temporaryFolder();
  const { status } = await runIsolated(process.execPath, ["-e", "fs.writeFileSync('ran', '')"], {
    cwd,
    env: { PATH: cwd },
  });
  expect(status).toBe("ENOENT");
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});
