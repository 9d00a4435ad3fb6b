let hasOpenedFile = false;
const waiting = new Set<() => void>();

/** Call it before a tab is sent to an address. Only a page from a file can reach other files. */
export function aboutToOpen(address: string): void {
  if (hasOpenedFile || !/^(?:view-source:)?file:/i.test(address)) return;
  hasOpenedFile = true;
  for (const callback of waiting) callback();
  waiting.clear();
}

/** Runs `callback` just before the daemon first opens a file, or now if it has. */
export function beforeFilesOpen(callback: () => void): void {
  if (hasOpenedFile) callback();
  else waiting.add(callback);
}
