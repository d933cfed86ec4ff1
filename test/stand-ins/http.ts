import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** A body that is neither text nor bytes is sent as JSON. */
export interface Reply {
  readonly status?: number;
  readonly headers?: Record<string, string>;
  readonly body?: unknown;
  readonly cut?: Fault["cut"];
}

/** What a stand-in makes of a request before it acts. Any other field goes into the call log. */
export interface Route {
  readonly name: string;
  readonly write?: boolean;
  run(): Reply | Promise<Reply>;
  /** How this service words an injected fault. */
  refuse?(fault: Fault): Reply;
  readonly [detail: string]: unknown;
}

export interface Call extends Request {
  readonly name: string;
  readonly write: boolean;
  /** Set once the call is answered. */
  status?: number;
  readonly [detail: string]: unknown;
}

export type Match = string | RegExp | ((call: Call) => boolean);

export interface Fault {
  /** 500 by default. */
  readonly status?: number;
  /** The service's error code. */
  readonly code?: string;
  readonly message?: string;
  readonly headers?: Record<string, string>;
  /** The call takes effect, and half of its answer is sent. The connection is then reset, or a proxy ends it cleanly. */
  readonly cut?: "reset" | "clean";
  /** Closes the connection with no answer. */
  readonly drop?: boolean;
  /** The call takes effect first, and only its answer is lost. */
  readonly after?: boolean;
  /** How many matching calls fail; 1 by default. */
  readonly times?: number;
}

/** Sees each call before it takes effect, and again after. It may wait, and may answer with a fault. */
export type Hook = (call: Call, moment: "before" | "after") => Fault | undefined | Promise<Fault | undefined>;

function matches(match: Match, call: Call) {
  if (typeof match === "function") return match(call);
  return typeof match === "string" ? match === call.name : match.test(call.name);
}

function plainRefusal({ status = 500, message = "Injected fault", headers }: Fault): Reply {
  return { status, headers, body: { message } };
}

/** Serves `route` on a free loopback port, with a log of calls and ways to fail or hold them. */
export async function serveLoopback(route: (request: Request) => Route) {
  const calls: Call[] = [];
  const hooks = new Set<Hook>();

  async function faultAt(call: Call, moment: "before" | "after") {
    for (const hook of [...hooks]) {
      const fault = await hook(call, moment);
      if (fault) return fault;
    }
    return undefined;
  }

  async function answer(request: Request): Promise<Reply | undefined> {
    const { run, refuse = plainRefusal, ...details } = route(request);
    const call: Call = { ...request, write: false, ...details };
    calls.push(call);
    let reply: Reply | undefined;
    let fault = await faultAt(call, "before");
    if (!fault) {
      reply = await run();
      fault = await faultAt(call, "after");
    }
    if (fault?.cut) reply = { ...(reply ?? (await run())), cut: fault.cut };
    else if (fault) reply = fault.drop ? undefined : refuse(fault);
    if (reply) call.status = reply.status ?? 200;
    return reply;
  }

  const server = createServer(async (incoming, response) => {
    try {
      const url = new URL(`http://${incoming.headers.host}${incoming.url}`);
      const chunks: Buffer[] = [];
      await once(
        incoming.on("data", (chunk) => chunks.push(chunk)),
        "end",
      );
      const request = {
        method: incoming.method ?? "GET",
        url,
        headers: incoming.headers,
        body: Buffer.concat(chunks).toString(),
      };
      const reply = await answer(request);
      if (!reply) return void response.destroy();
      const { status = 200, headers, body = "" } = reply;
      const raw = typeof body === "string" || body instanceof Uint8Array;
      response.writeHead(status, { ...(raw ? {} : { "content-type": "application/json" }), ...headers });
      const bytes = Buffer.from(raw ? body : JSON.stringify(body));
      const sent = reply.cut ? bytes.subarray(0, bytes.length / 2) : bytes;
      if (reply.cut === "reset") response.write(sent, () => response.destroy());
      else response.end(sent);
    } catch (error) {
      // Not a 5xx, which clients would retry and so hide the stand-in's own fault.
      response.writeHead(418).end(error instanceof Error ? error.stack : String(error));
    }
  }).listen(0, "127.0.0.1");
  server.keepAliveTimeout = 60_000;
  await once(server, "listening");

  /** Returns a function that takes the hook away. */
  function hook(added: Hook) {
    hooks.add(added);
    return () => void hooks.delete(added);
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    hook,

    /** The names of the calls so far, in order. */
    names: (match: Match = () => true) => calls.filter((call) => matches(match, call)).map((call) => call.name),

    /** Fails the next matching calls. Returns a function that ends the fault early. */
    fail(match: Match, fault: Fault = {}) {
      let left = fault.times ?? 1;
      const when = fault.after ? "after" : "before";
      return hook((call, moment) => (moment === when && matches(match, call) && left-- > 0 ? fault : undefined));
    },

    /** Holds the next matching call, before or after it takes effect. `release` may turn it into a fault. */
    pause(match: Match, when: "before" | "after" = "before") {
      let release: (fault?: Fault) => void = () => {};
      const released = new Promise<Fault | undefined>((resolve) => {
        release = resolve;
      });
      const reached = new Promise<Call>((resolve) => {
        const remove = hook((call, moment) => {
          if (moment !== when || !matches(match, call)) return undefined;
          remove();
          resolve(call);
          return released;
        });
      });
      return { reached, release };
    },

    /** Forgets the calls and the hooks. */
    clear() {
      calls.length = 0;
      hooks.clear();
    },

    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

export type Loopback = Awaited<ReturnType<typeof serveLoopback>>;
