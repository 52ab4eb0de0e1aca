/** A speed target, always a ratio of two figures taken in the same run. */
export interface Measurement {
  readonly name: string;
  /** The two figures behind the ratio, with their units. */
  readonly figures: string;
  readonly ratio: number;
  readonly target: { readonly atMost: number } | { readonly atLeast: number };
}

export interface Benchmark {
  readonly id: string;
  run(): Promise<Measurement[]>;
}
