/** Frameworks render, and then run effects, in tasks that they post to themselves. */
export async function yieldToPage(): Promise<void> {
  if (!runsScripts()) return;
  await nextTask();
  await nextTask();
}

/** In a frame that is sandboxed without scripts, no callback of ours would ever be called either. */
export function runsScripts(): boolean {
  return !matchMedia("(scripting: none)").matches;
}

function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
