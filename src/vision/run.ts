import type { Deadline } from "../protocol/deadline.ts";
import { OrielError } from "../protocol/errors.ts";
import { type Strips, sizeOf } from "./image.ts";

type Jobs = typeof import("./jobs.ts");

/** Up to a full-HD screen, a job takes about as long as starting a thread would. */
const MOST_PIXELS_IN_LINE = 2_100_000;
/** Relative to src/, as scripts/compile.ts lists it. */
const WORKER = "./vision/worker.ts";

export function isLarge(...pictures: Strips[]): boolean {
  return pictures.map(sizeOf).some(({ width, height }) => width * height > MOST_PIXELS_IN_LINE);
}

/** Runs a job. A large one gets a thread of its own, so other commands go on, and its memory goes when it ends. */
export async function runJob<Name extends keyof Jobs>(
  { deadline, large }: { deadline: Deadline; large: boolean },
  name: Name,
  ...args: Parameters<Jobs[Name]>
): Promise<ReturnType<Jobs[Name]>> {
  if (!large) return Reflect.apply((await import("./jobs.ts"))[name], undefined, args);
  const worker = new Worker(WORKER);
  deadline.explain(
    () => new OrielError("timeout", `the image was not done within ${deadline.ms} ms. Allow longer with --timeout.`),
  );
  try {
    return await deadline.race(
      new Promise((resolve, reject) => {
        worker.onmessage = ({ data: { result, error } }) =>
          error ? reject(new OrielError(error.code, error.message)) : resolve(result);
        worker.onerror = ({ message }) => reject(new Error(message));
        worker.postMessage({ name, args });
      }),
    );
  } finally {
    deadline.explain(undefined);
    worker.terminate();
  }
}
