import type { Protocol } from "puppeteer-core";
import { ignore } from "../protocol/errors.ts";
import type { Handle } from "../protocol/markup.ts";
import { documentOf } from "../view/refs.ts";
import { stateFor } from "./feature.ts";
import type { Frame } from "./frames.ts";
import { core } from "./scripts.ts";
import { World } from "./world.ts";

// What a page script cannot see for itself: listeners, closed shadow roots, and which element holds which frame.

type Listening = "click" | "press";

const LISTENING: Record<string, Listening> = {
  click: "click",
  dblclick: "click",
  mouseup: "click",
  pointerup: "click",
  contextmenu: "click",
  mousedown: "press",
  pointerdown: "press",
  dragstart: "press",
};
/** An element that listens for this many kinds of event is a framework's root. */
const LISTENERS_OF_A_ROOT = 30;
const FEW_NODES = 6;
const NODES_A_CALL = 2000;

const knownIn = stateFor((_: World) => ({
  documentId: "",
  listening: new Map<number, Listening>(),
  controls: new Set<number>(),
  inFrames: new Set<number>(),
}));

/** Tells the document's page script which elements listen for the pointer. */
export async function discoverListeners(world: World): Promise<void> {
  const known = knownIn(world);
  const listening = await listeningUnder(world);
  for (const node of known.inFrames) listening.delete(node);
  const isNew = (node: number): boolean => !known.listening.has(node) && !known.controls.has(node);
  if (world.frame.children.size > 0 && [...listening.keys()].some(isNew)) {
    known.inFrames = await listeningInFrames(world);
    for (const node of known.inFrames) listening.delete(node);
  }
  // Each node costs a call. Most listeners are on buttons and fields, which have refs anyway, and one call names them all.
  if ([...listening.keys()].filter(isNew).length > FEW_NODES) known.controls = await nativeControlsIn(world);
  const changed = [...new Set([...listening.keys(), ...known.listening.keys()])].filter(
    (node) => listening.get(node) !== known.listening.get(node) && !known.controls.has(node),
  );
  for (let start = 0; start < changed.length; start += NODES_A_CALL) {
    const nodeIds = changed.slice(start, start + NODES_A_CALL);
    const kinds = { value: nodeIds.map((node) => listening.get(node) ?? null) };
    await world.withNodes(nodeIds, (nodes) =>
      world.run(`(kinds, ...nodes) => ${core.global}.markListening(kinds, nodes)`, [kinds, ...nodes]),
    );
  }
  known.listening = listening;
}

/** Chrome's answer reaches into shadow roots, and into the frames that share the document's process. */
async function listeningUnder(world: World): Promise<Map<number, Listening>> {
  const known = knownIn(world);
  known.documentId ||= await documentInMainWorld(world);
  const everywhere = { objectId: known.documentId, depth: -1, pierce: true };
  return classify((await world.cdp.send("DOMDebugger.getEventListeners", everywhere)).listeners);
}

/** A node that is first met from another frame gets that frame's classes for good, and fails every `instanceof` in its own. */
async function listeningInFrames({ frame, cdp }: World): Promise<Set<number>> {
  const nodesIn = async (child: Frame): Promise<number[]> => {
    const world = await World.of(child);
    return world ? [...(await listeningUnder(world)).keys()] : [];
  };
  const sharing = [...frame.children].filter((child) => child.cdp === cdp);
  return new Set((await Promise.all(sharing.map((child) => nodesIn(child).catch(() => [])))).flat());
}

async function nativeControlsIn(world: World): Promise<Set<number>> {
  const nodes = await serializeNodes(world, '() => [...document.querySelectorAll("button, input, select, textarea")]');
  return new Set(nodes.flatMap(({ value }) => value?.backendNodeId ?? []));
}

function classify(listeners: Protocol.DOMDebugger.EventListener[]): Map<number, Listening> {
  const listening = new Map<number, Listening>();
  for (const [node, own] of Map.groupBy(listeners, ({ backendNodeId }) => backendNodeId)) {
    const kinds = own.map(({ type }) => LISTENING[type]);
    const kind = kinds.includes("press") ? "press" : kinds.includes("click") ? "click" : undefined;
    if (node !== undefined && kind && own.length < LISTENERS_OF_A_ROOT) listening.set(node, kind);
  }
  return listening;
}

interface SerializedNode {
  value?: { backendNodeId: number; shadowRoot?: { value?: { backendNodeId: number } } | null };
}

/** After a search for listeners from an isolated world's document, Chromium 156 may crash in a garbage collection. */
async function documentInMainWorld(world: World): Promise<string> {
  const [document] = await serializeNodes(world, "() => [document]");
  const { object } = await world.cdp.send("DOM.resolveNode", { backendNodeId: document?.value?.backendNodeId });
  return object.objectId as string;
}

/** What Chrome knows of the nodes in the array that a function returns. */
async function serializeNodes(world: World, source: string): Promise<SerializedNode[]> {
  const { deepSerializedValue, objectId } = await world.run(source, [], {
    serializationOptions: {
      serialization: "deep",
      maxDepth: 1,
      additionalParameters: { includeShadowTree: "all", maxNodeDepth: 0 },
    },
  });
  if (objectId) world.cdp.send("Runtime.releaseObject", { objectId }).catch(ignore);
  return deepSerializedValue?.value ?? [];
}

/** Looks for closed shadow roots where the last walk suspected them. Returns whether it found any. */
export async function discoverClosedRoots(world: World): Promise<boolean> {
  const suspects = await serializeNodes(world, `() => ${core.global}.takeSuspects()`);
  const roots = suspects.flatMap(({ value }) => value?.shadowRoot?.value?.backendNodeId ?? []);
  if (roots.length > 0)
    await world.withNodes(roots, (nodes) =>
      world.run(`(...roots) => ${core.global}.adoptClosedRoots(roots.filter(Boolean))`, nodes),
    );
  return roots.length > 0;
}

/** The handle of the element that holds a frame, in its parent's world. */
export async function ownerHandleOf(frame: Frame, parent: World): Promise<Handle> {
  if (frame.ownerHandle && documentOf(frame.ownerHandle) === parent.key) return frame.ownerHandle;
  const { backendNodeId } = await parent.cdp.send("DOM.getFrameOwner", { frameId: frame.id });
  frame.ownerHandle = await handleOfNode(parent, backendNodeId);
  return frame.ownerHandle;
}

async function handleOfNode(world: World, backendNodeId: number): Promise<Handle> {
  const { value } = await world.withNodes([backendNodeId], (nodes) =>
    world.run(`(node) => ${core.global}.handleOf(node)`, nodes),
  );
  // The page script may not have been told its document's key yet.
  return `${world.key}.${String(value).split(".")[1]}`;
}
