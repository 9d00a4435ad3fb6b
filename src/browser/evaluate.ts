import serializeSource from "page-script:serialize";
import type { Protocol } from "puppeteer-core";
import { within } from "../protocol/deadline.ts";
import { ignore, OrielError } from "../protocol/errors.ts";
import { clip } from "../protocol/wording.ts";
import type { Frame } from "./frames.ts";
import type { Page } from "./page.ts";

const FUNCTION_EXPRESSION = /^\s*(?:async\s*)?(?:\([^()]*\)\s*=>|\w+\s*=>)/;
const SERIALIZE = `async function (call) { return (${serializeSource}).serialize(await (call ? this() : this)); }`;
/** A page that takes longer to answer than this after a script's deadline is still running it. */
const HUNG_AFTER_MS = 100;

let lastGroup = 0;

/** Runs JavaScript in the page's own world, as a console would, and returns its value as JSON data. */
export async function evaluate(page: Page, js: string, frame: Frame = page.frame): Promise<unknown> {
  const { cdp } = frame;
  const objectGroup = `eval-${++lastGroup}`;
  const run = (expression: string): Promise<Protocol.Runtime.EvaluateResponse> => {
    const uniqueContextId = frame.parent ? frame.pageContext : undefined;
    return page.guard(() =>
      cdp.send("Runtime.evaluate", {
        expression,
        uniqueContextId,
        objectGroup,
        replMode: true,
        awaitPromise: true,
        userGesture: true,
      }),
    );
  };
  if (page.tab.lastView) page.tab.lastView.isStale = true;
  const { explanation: earlier, remaining } = page.deadline;
  page.deadline.explain(() => {
    void stopIfHung(frame);
    // Time that runs out during one round of a poll is not that round's fault.
    if (earlier && remaining < page.deadline.ms / 2) return earlier();
    return new OrielError(
      "timeout",
      `the script did not finish within ${page.deadline.ms} ms. Allow longer with --timeout.`,
    );
  });

  // A syntax error means that nothing ran, so other readings of the text can be tried.
  const looksLikeObject = /^\s*\{.*\}\s*$/s.test(js);
  let answer = await run(looksLikeObject ? `(${js})` : js);
  if (looksLikeObject && failedToParse(answer)) answer = await run(js);
  if (/\breturn\b/.test(js) && failedToParse(answer)) answer = await run(`(async () => {${js}\n})()`);
  const { objectId, type } = answer.result;
  try {
    if (!objectId || answer.exceptionDetails) return resultOf(answer);
    const call = { value: type === "function" && FUNCTION_EXPRESSION.test(js) };
    const request = {
      objectId,
      objectGroup,
      functionDeclaration: SERIALIZE,
      arguments: [call],
      awaitPromise: true,
      userGesture: true,
    };
    const json = resultOf(await page.guard(() => cdp.send("Runtime.callFunctionOn", request)));
    return typeof json === "string" ? JSON.parse(json) : undefined;
  } finally {
    page.deadline.explain(earlier);
    if (objectId) cdp.send("Runtime.releaseObjectGroup", { objectGroup }).catch(ignore);
  }
}

/** One that a running script threw has a stack. */
function failedToParse({ exceptionDetails }: Protocol.Runtime.EvaluateResponse): boolean {
  const exception = exceptionDetails?.exception;
  return exception?.className === "SyntaxError" && !exception.description?.includes("\n    at ");
}

function resultOf({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): unknown {
  if (!exceptionDetails) return result.unserializableValue ?? result.value;
  const { exception, text } = exceptionDetails;
  const description = exception?.description ?? `the script threw ${JSON.stringify(exception?.value) ?? text}`;
  throw new OrielError("eval_error", clip(description.split("\n").slice(0, 4).join("\n"), 1000));
}

async function stopIfHung({ cdp }: Frame): Promise<void> {
  const ping = cdp.send("Runtime.evaluate", { expression: "0" }).catch(() => true);
  if (!(await within(HUNG_AFTER_MS, ping))) await cdp.send("Runtime.terminateExecution").catch(ignore);
}
