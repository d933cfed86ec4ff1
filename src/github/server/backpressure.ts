import { setTimeout as sleep } from "node:timers/promises";

const DELIVERIES_IN_A_BURST = 4;
const MOST_GAPS_WAITED = 15;

/**
 * Node accepts one connection in each turn of its event loop, and jobs make the turns long. GitHub waits only ten
 * seconds for an answer, so while webhooks pour in, new jobs stand back.
 */
export class WebhookBackpressure {
  readonly #gapMs: number;
  #last = -Infinity;
  #deliveries = 0;

  /** Deliveries that come less than `gapMs` apart are one rush. */
  constructor(gapMs: number) {
    this.#gapMs = gapMs;
  }

  recordDelivery(): void {
    this.#deliveries = this.#isRecent() ? this.#deliveries + 1 : 1;
    this.#last = performance.now();
  }

  /** Resolves at once when there is no rush, and after a while even if it goes on. */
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
