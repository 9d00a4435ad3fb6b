import type { ErrorCode } from "../../protocol/errors.ts";
import type { Handle } from "../../protocol/markup.ts";

interface DocumentState {
  /** Set by the daemon, and unique in the session. */
  key: number;
  lastId: number;
  ids: WeakMap<Element, number>;
  elements: Map<number, WeakRef<Element>>;
  closedRoots: WeakMap<Element, ShadowRoot>;
  /** The roots, open and closed, that the last view of the whole page went through. */
  shadowRoots: ShadowRoot[];
  /** Elements with a listener for a click, or for the press that starts a drag. */
  listening: WeakMap<Element, "click" | "press">;
  /** Fields that have held a secret. They stay masked after "show password". */
  secretFields: WeakSet<Element>;
}

declare global {
  var orielState: DocumentState | undefined;
  /** Sends a JSON message to the daemon. It exists only in our isolated world. */
  var orielSend: (message: string) => void;
}

// Each page script is bundled on its own, and they all share this one object.
globalThis.orielState ??= {
  key: 0,
  lastId: 0,
  ids: new WeakMap(),
  elements: new Map(),
  closedRoots: new WeakMap(),
  shadowRoots: [],
  listening: new WeakMap(),
  secretFields: new WeakSet(),
};
export const state: DocumentState = globalThis.orielState;

const SWEEP_EVERY = 50_000;

export function handleOf(element: Element): Handle {
  let id = state.ids.get(element);
  if (id === undefined) {
    id = ++state.lastId;
    state.ids.set(element, id);
    state.elements.set(id, new WeakRef(element));
    if (id % SWEEP_EVERY === 0) forgetCollectedElements();
  }
  return `${state.key}.${id}`;
}

export function elementOf(handle: Handle): Element | undefined {
  return state.elements.get(Number(handle.slice(handle.indexOf(".") + 1)))?.deref();
}

function forgetCollectedElements(): void {
  for (const [id, element] of state.elements) if (!element.deref()) state.elements.delete(id);
}

/** An expected failure in the page. The daemon turns it into an error, and gives its tokens refs. */
export interface Refusal {
  refusal: ErrorCode;
  message: string;
  /** Whether waiting could help: "long" until the deadline, or "brief" for what needs an answer. */
  wait?: "long" | "brief";
}

export function refuse(refusal: ErrorCode, message: string, wait?: Refusal["wait"]): never {
  throw { refusal, message, wait } satisfies Refusal;
}

export function send(type: string, data: object = {}): void {
  orielSend(JSON.stringify({ type, ...data }));
}
