/** Another worker may now be doing this work, so the old holder must stop without writing or publishing anything. */
export class LeaseLost extends Error {
  override readonly name = "LeaseLost";

  constructor() {
    super("The lease lapsed, so the work is left to whoever holds it now");
  }
}

export interface Heartbeat {
  /** Aborts with `LeaseLost`. */
  readonly signal: AbortSignal;
  /** Throws `LeaseLost`. It reads the clock, so it is right even in the first instant after a pause. */
  check(): void;
  stop(): void;
}

/** Renews a lease until stopped. `since` is `performance.now()` from before the lease was asked for. */
export function keepAlive(renew: () => Promise<boolean>, leaseMs: number, since: number): Heartbeat {
  const controller = new AbortController();
  let safeUntil = since + leaseMs;
  const lose = () => controller.abort(new LeaseLost());
  const noticeLapse = () => performance.now() >= safeUntil && lose();
  const timer = setInterval(async () => {
    noticeLapse();
    if (controller.signal.aborted) return clearInterval(timer);
    const askedAt = performance.now();
    // A store that does not answer has not taken the lease away: the clock decides.
    const held = await renew().catch(() => undefined);
    if (held === false) lose();
    if (held) safeUntil = Math.max(safeUntil, askedAt + leaseMs);
  }, leaseMs / 4).unref();

  return {
    signal: controller.signal,
    check() {
      noticeLapse();
      controller.signal.throwIfAborted();
    },
    stop: () => clearInterval(timer),
  };
}
