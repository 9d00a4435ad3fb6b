/** Lets one command at a time work on a tab, in the order they came. */
export class Queue {
  private last: Promise<void> = Promise.resolve();

  /** Waits for its turn, and returns the function that ends it. */
  async enter(): Promise<() => void> {
    const previous = this.last;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.last = promise;
    await previous;
    return resolve;
  }
}
