import type { Protocol } from "puppeteer-core";
import type { Answer } from "../injected/core.ts";
import { ignore } from "../protocol/errors.ts";
import type { CDPSession } from "./cdp.ts";
import type { Frame } from "./frames.ts";
import { core, type PageScript } from "./scripts.ts";

export const WORLD_NAME = "oriel";
export const BINDING_NAME = "orielSend";

const INVOKE = `function (key, script, name, args) { return ${core.global}.invoke(key, globalThis[script], name, args); }`;

let lastKey = 0;

/** Our isolated world in one document. The page cannot see it, or change what it sees of the DOM's methods. */
export class World {
  readonly key = ++lastKey;
  private readonly loaded = new Set<string>([core.global]);

  constructor(
    readonly frame: Frame,
    readonly cdp: CDPSession,
    readonly contextId: number,
    readonly uniqueId: string,
  ) {}

  /** The frame's world. Chrome makes none by itself where scripts are off, or in a frame that is still empty. */
  static async of(frame: Frame): Promise<World | undefined> {
    if (frame.world) return frame.world;
    const { executionContextId } = await frame.cdp.send("Page.createIsolatedWorld", {
      frameId: frame.id,
      worldName: WORLD_NAME,
    });
    await frame.cdp.send("Runtime.evaluate", { expression: core.loader, contextId: executionContextId });
    return frame.world;
  }

  async invoke(script: PageScript<unknown>, name: string, args: unknown[]): Promise<Answer> {
    const values = [this.key, script.global, name, JSON.stringify(args)].map((value) => ({ value }));
    const [, answer] = await Promise.all([
      this.loaded.has(script.global) || this.load(script),
      this.run(INVOKE, values, { awaitPromise: true, returnByValue: true }),
    ]);
    return JSON.parse(answer.value);
  }

  private async load({ global, loader }: PageScript<unknown>): Promise<void> {
    this.loaded.add(global);
    await this.cdp.send("Runtime.evaluate", { expression: loader, uniqueContextId: this.uniqueId }).catch((error) => {
      this.loaded.delete(global);
      throw error;
    });
  }

  /** Calls a function given as source, for what needs Chrome's own handles to objects. */
  async run(
    source: string,
    args: Protocol.Runtime.CallArgument[] = [],
    options: Partial<Protocol.Runtime.CallFunctionOnRequest> = {},
  ): Promise<Protocol.Runtime.RemoteObject> {
    const { result, exceptionDetails } = await this.cdp.send("Runtime.callFunctionOn", {
      functionDeclaration: source,
      arguments: args,
      uniqueContextId: this.uniqueId,
      ...options,
    });
    if (exceptionDetails)
      throw new Error(`in a page script: ${exceptionDetails.exception?.description ?? exceptionDetails.text}`);
    return result;
  }

  /** Runs `use` with Chrome's handles to these nodes in this world. One that has gone is left undefined. */
  async withNodes<Result>(
    backendNodeIds: number[],
    use: (nodes: Protocol.Runtime.CallArgument[]) => Promise<Result>,
  ): Promise<Result> {
    const objectGroup = `nodes-${++lastKey}`;
    const resolve = (backendNodeId: number): Promise<Protocol.Runtime.CallArgument> =>
      this.cdp.send("DOM.resolveNode", { backendNodeId, objectGroup, executionContextId: this.contextId }).then(
        ({ object }) => ({ objectId: object.objectId }),
        () => ({}),
      );
    try {
      return await use(await Promise.all(backendNodeIds.map(resolve)));
    } finally {
      this.cdp.send("Runtime.releaseObjectGroup", { objectGroup }).catch(ignore);
    }
  }
}
