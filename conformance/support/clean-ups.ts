export type Defer = (undo: () => unknown) => void;

/** What must be undone: the latest first, and every step even when an earlier one fails. */
export class CleanUps {
  private readonly steps: (() => unknown)[] = [];

  readonly defer: Defer = (undo) => void this.steps.push(undo);

  /** Rejects with the first error, once every step has run. */
  async run(): Promise<void> {
    const errors: unknown[] = [];
    for (let undo; (undo = this.steps.pop());) {
      try {
        await undo();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
