import { setTimeout as sleep } from "node:timers/promises";

const DELIVERIES_IN_A_BURST = 4;
const MOST_GAPS_WAITED = 15;

/**
 * Delays new jobs during a burst of webhooks. Node accepts one connection in each turn of its event loop, jobs make the
 * turns long, and GitHub waits only ten seconds for a response.
 */
export class WebhookBackpressure {
  readonly #gapMs: number;
  #last = -Infinity;
  #deliveries = 0;

  /** Deliveries that come less than `gapMs` apart are one burst. */
  constructor(gapMs: number) {
    this.#gapMs = gapMs;
  }

  recordDelivery(): void {
    this.#deliveries = this.#isRecent() ? this.#deliveries + 1 : 1;
    this.#last = performance.now();
  }

  /** Resolves at once outside a burst. In one, waits for it to end, but for no more than `MOST_GAPS_WAITED` gaps. */
  async waitForQuiet(): Promise<void> {
    for (let gaps = 0; gaps < MOST_GAPS_WAITED; gaps++) {
      if (this.#deliveries < DELIVERIES_IN_A_BURST || !this.#isRecent()) return;
      await sleep(this.#gapMs);
    }
  }

  #isRecent(): boolean {
    return performance.now() - this.#last < this.#gapMs;
  }
}
