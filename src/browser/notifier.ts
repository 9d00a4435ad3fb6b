/** Lets code wait for a condition on state that events change, with no polling. */
export class Notifier {
  private readonly checks = new Set<() => void>();

  notify(): void {
    for (const check of [...this.checks]) check();
  }

  /** If `signal` aborts first, the wait is dropped and never resolves: race it against that signal. */
  until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    if (condition()) return Promise.resolve();
    return new Promise((resolve) => {
      const drop = (): void => {
        this.checks.delete(check);
        signal?.removeEventListener("abort", drop);
      };
      const check = (): void => {
        if (!condition()) return;
        drop();
        resolve();
      };
      if (signal?.aborted) return;
      this.checks.add(check);
      signal?.addEventListener("abort", drop);
    });
  }
}
