interface Moment {
  readonly atMs: number;
  readonly disturbances: number;
}

/** The time in which one send is open. */
export class Span {
  private readonly start: Moment;
  private settledAtMs = Infinity;
  /** A client may go on trying after it has rejected a send, so only an acknowledgement ends the count. */
  private acknowledged?: Moment;

  constructor(
    private readonly wire: { readonly disturbances: number },
    private readonly timeoutMs: number,
  ) {
    this.start = this.now();
  }

  end(resolved: boolean): void {
    this.settledAtMs = performance.now();
    if (resolved) this.acknowledged = this.now();
  }

  overlaps(other: Span): boolean {
    return this.start.atMs < other.settledAtMs && other.start.atMs < this.settledAtMs;
  }

  /** A slow machine is a reason too: a request may have timed out, on a timer of half `timeoutMs` or more. */
  get reasonsToResend(): number {
    const { atMs, disturbances } = this.acknowledged ?? this.now();
    const timeOuts = Math.floor((2 * (atMs - this.start.atMs)) / this.timeoutMs);
    return disturbances - this.start.disturbances + timeOuts;
  }

  private now(): Moment {
    return { atMs: performance.now(), disturbances: this.wire.disturbances };
  }
}
