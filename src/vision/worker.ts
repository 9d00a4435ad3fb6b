// The entry point of the thread that runs one large job.

import { OrielError } from "../protocol/errors.ts";
import * as jobs from "./jobs.ts";

declare const self: Worker;

self.onmessage = ({ data: { name, args } }: MessageEvent<{ name: keyof typeof jobs; args: unknown[] }>): void => {
  try {
    self.postMessage({ result: Reflect.apply({ ...jobs }[name], undefined, args) });
  } catch (thrown) {
    const { code, message } = OrielError.from(thrown);
    self.postMessage({ error: { code, message } });
  }
};
