import coreSource from "page-script:core";

/** A bundle from src/injected. `Exports` types the calls to it. */
export interface PageScript<Exports> {
  /** The global that holds its exports in our isolated world. */
  global: string;
  loader: string;
  exports?: Exports;
}

/** Declares a page script. It is loaded into a document on its first call there. */
export function pageScript<Exports>(name: string, source: string): PageScript<Exports> {
  const global = `oriel_${name}`;
  return { global, loader: `void (globalThis[${JSON.stringify(global)}] ??= ${source})` };
}

export const core = pageScript<typeof import("../injected/core.ts")>("core", coreSource);
