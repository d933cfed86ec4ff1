import { createHmac, randomUUID } from "node:crypto";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";

export interface Delivery {
  /** The same on every attempt. */
  guid: string;
  event: string;
  action?: string;
  body: string;
}

interface Attempt {
  id: bigint;
  delivery: Delivery;
  url: string | undefined;
  status: number;
  answer: string | null;
  at: string;
  redelivery: boolean;
}

/** Real ids are too large for a JavaScript number. */
const FIRST_ATTEMPT_ID = 2n ** 61n;

const UNANSWERED = { status: 0, answer: null };

/**
 * Signs and sends events. Like GitHub, it tries each once and keeps a log. Unlike GitHub, it waits for the answer however
 * long that takes, so that a slow machine loses no delivery.
 */
export class Webhooks {
  readonly secret = randomUUID();
  readonly attempts: Attempt[] = [];
  /** Attempts go to these in turn, as through a load balancer. */
  urls: string[] = [];
  #held: Delivery[] | undefined;
  #sending: Promise<unknown> = Promise.resolve();
  #turn = 0;
  readonly #subscribed: readonly string[];

  constructor(subscribed: readonly string[]) {
    this.#subscribed = subscribed;
  }

  emit(event: string, payload: { action?: string; [key: string]: unknown }) {
    if (!event.startsWith("installation") && !this.#subscribed.includes(event)) return;
    const delivery = { guid: randomUUID(), event, action: payload.action, body: JSON.stringify(payload) };
    if (this.#held) this.#held.push(delivery);
    else this.queue(delivery);
  }

  queue(delivery: Delivery) {
    this.#sending = this.#sending.then(() => this.send(delivery));
  }

  /** Keeps events back until `release`. */
  hold() {
    this.#held = [];
  }

  /** Returns what was kept back, unsent, for the caller to reorder, repeat or drop. */
  release(): Delivery[] {
    const held = this.#held ?? [];
    this.#held = undefined;
    return held;
  }

  /** Resolves with the status of the answer, or 0 when there was none. */
  async send(delivery: Delivery, secret: string = this.secret): Promise<number> {
    const url = this.urls[this.#turn++ % this.urls.length];
    const { status, answer } =
      url === undefined ? UNANSWERED : await post(url, delivery, secret).catch(() => UNANSWERED);
    this.attempts.push({
      id: FIRST_ATTEMPT_ID + BigInt(this.attempts.length),
      delivery,
      url,
      status,
      answer,
      at: new Date().toISOString(),
      redelivery: this.attempts.some((attempt) => attempt.delivery === delivery),
    });
    return status;
  }

  /** Resolves once everything emitted so far has been tried. */
  async sent() {
    await this.#sending;
  }
}

export function signed({ guid, event, body }: Delivery, secret: string) {
  const headers = {
    "content-type": "application/json",
    "x-github-event": event,
    "x-github-delivery": guid,
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  };
  return { headers, body };
}

/** Not with `fetch`, whose own work would be a good part of the wait that the benchmark measures. */
async function post(url: string, delivery: Delivery, secret: string): Promise<Pick<Attempt, "status" | "answer">> {
  const { headers, body } = signed(delivery, secret);
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // After a stall, the server can close a kept connection just as it is used again.
    request(url, { method: "POST", headers, agent: false }, resolve).on("error", reject).end(body);
  });
  const answer = await text(response);
  // A 202 says only that the server is still storing it, and a repeat does no harm.
  return response.statusCode === 202 ? post(url, delivery, secret) : { status: response.statusCode, answer };
}
