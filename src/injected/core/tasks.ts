/** Frameworks render, and then run effects, in tasks that they post to themselves. */
export async function yieldToPage(): Promise<void> {
  await nextTask();
  await nextTask();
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
