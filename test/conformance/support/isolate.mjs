// Usage: unshare -rn node isolate.mjs SOCKET_FOLDER PROGRAM ARGUMENT...
//
// Runs a program where it can reach nothing but the stand-ins. Each Unix socket in the folder is named after a port,
// and is served on that port of this namespace's loopback. Proxy and metadata requests go to a listener that refuses.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";

const [sockets, program, ...args] = process.argv.slice(2);

const interfaces = readFileSync("/proc/self/net/dev", "utf8").match(/[^\s:]+(?=:)/g);
if (interfaces.join() !== "lo") throw new Error(`Not isolated: the network has ${interfaces.join(", ")}`);
execFileSync("ip", ["link", "set", "lo", "up"], { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });

for (const port of readdirSync(sockets)) {
  const forward = (client) => pipeline(client, connect(join(sockets, port)), client, () => {});
  await once(createServer({ noDelay: true }, forward).listen(Number(port), "127.0.0.1"), "listening");
}

// It answers, since the providers retry a connection that is only closed.
const refuser = createHttpServer((_, response) => response.writeHead(403).end());
refuser.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
await once(refuser.listen(0, "127.0.0.1"), "listening");
const host = `127.0.0.1:${refuser.address().port}`;

const env = {
  ...process.env,
  HTTP_PROXY: `http://${host}`,
  HTTPS_PROXY: `http://${host}`,
  NO_PROXY: "127.0.0.1",
  GCE_METADATA_HOST: host,
};
const child = spawn(program, args, { env, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
const [status] = await once(child, "exit");
process.exit(status ?? 1);
