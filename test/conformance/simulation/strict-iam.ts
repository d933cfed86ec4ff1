import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { text } from "node:stream/consumers";

/** What IAM's API reference says must be gone before a deletion, and moto does not check: the calls that list it. */
const MUST_BE_EMPTY = {
  DeletePolicy: ["ListEntitiesForPolicy"],
  DeleteGroup: ["GetGroup", "ListAttachedGroupPolicies", "ListGroupPolicies"],
  DeleteUser: ["ListGroupsForUser"],
};

/** The provider waits two minutes for IAM to become consistent. moto always is, so that wait is ended after this. */
const PATIENCE = { milliseconds: 12_000, calls: 5 };

const refusal = (code, message) => ({
  status: 409,
  body: `<ErrorResponse><Error><Type>Sender</Type><Code>${code}</Code><Message>${message}</Message></Error></ErrorResponse>`,
});

/**
 * Stands in front of moto and adds the refusals that it lacks: deleting what is still in use, and a policy name that is
 * taken on another path. It passes on one call at a time, since moto is not thread-safe.
 */
export async function startStrictIam(motoUrl) {
  const agent = new Agent({ keepAlive: false });
  const policyNames = new Set();

  async function answer({ authorization, "content-type": type }, form) {
    const send = async (Action) => {
      const headers = { authorization, "content-type": type };
      const body = new URLSearchParams({ ...form, Action }).toString();
      const [response] = await once(request(motoUrl, { method: "POST", headers, agent }).end(body), "response");
      return { status: response.statusCode, body: await text(response) };
    };
    for (const listing of MUST_BE_EMPTY[form.Action] ?? [])
      if ((await send(listing)).body.includes("<member>")) return refusal("DeleteConflict", `See ${listing}.`);
    if (form.Action === "CreatePolicy" && policyNames.has(form.PolicyName))
      return refusal("EntityAlreadyExists", `A policy called ${form.PolicyName} already exists.`);
    const response = await send(form.Action);
    if (response.status === 200 && form.Action === "CreatePolicy") policyNames.add(form.PolicyName);
    if (response.status === 200 && form.Action === "DeletePolicy") policyNames.delete(form.PolicyArn.split("/").at(-1));
    return response;
  }

  /** The calls since the last successful write. Null until the apply has begun to write. */
  let repeated = null;
  async function answerOrEndWait(headers, form) {
    const response = await answer(headers, form);
    if (!/^(Get|List)/.test(form.Action) && (response.status === 200 || !repeated)) repeated = new Map();
    const key = JSON.stringify(form);
    const times = [...(repeated?.get(key) ?? []), Date.now()];
    repeated?.set(key, times);
    if (times.length < PATIENCE.calls || Date.now() - times[0] < PATIENCE.milliseconds) return response;
    return refusal("StillWaiting", `${form.Action} ${/<Code>(\w+)/.exec(response.body)?.[1] ?? "lacks it"}`);
  }

  let last = Promise.resolve();
  const server = createServer(async (incoming, outgoing) => {
    const form = Object.fromEntries(new URLSearchParams(await text(incoming)));
    last = last
      .then(() => answerOrEndWait(incoming.headers, form))
      .catch((error) => ({ status: 500, body: String(error) }))
      .then(({ status, body }) => void outgoing.writeHead(status, { "content-type": "text/xml" }).end(body));
  }).listen(0, "127.0.0.1");
  server.keepAliveTimeout = 0;
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    beginApply() {
      repeated = null;
    },
    forget: () => policyNames.clear(),
    stop: () => server.close().closeAllConnections(),
  };
}
