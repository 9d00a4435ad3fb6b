// What a workflow's author sees. `oriel workflow types` copies this file, and adds the methods of `Page`.

export interface Parameter {
  description?: string;
  required?: boolean;
  /** A number or a boolean here also makes that the parameter's type. */
  default?: string | number | boolean;
  /** Masked in all output. Its value may be env://NAME, file://PATH, keychain://SERVICE/ACCOUNT or op://…. */
  secret?: boolean;
}

export interface StepOptions {
  /** How many more times to try after a failure. */
  retries?: number;
  /** Milliseconds for each try. */
  timeout?: number;
}

/** `signal` aborts when the try is stopped. Pass it to work of your own, such as `fetch`. */
export type StepBody<Value> = (attempt: { signal: AbortSignal; attempt: number }) => Value | Promise<Value>;

export interface Assert {
  (condition: unknown, message?: string): void;
  /** Compares deeply. */
  equal(actual: unknown, expected: unknown, message?: string): void;
  /** `actual` contains the text, or matches the pattern. */
  match(actual: string, expected: string | RegExp, message?: string): void;
}

export interface Context<Page, Params> {
  params: Params;
  /** The tab of that name, made on first use. With no name, the active tab. */
  page(name?: string): Page;
  /** Waits for a tab that a page has opened, and gives it a name. */
  popup(name: string): Promise<Page>;
  step<Value>(name: string, body: StepBody<Value>): Promise<Value>;
  step<Value>(name: string, options: StepOptions, body: StepBody<Value>): Promise<Value>;
  assert: Assert;
  /** Shows the tab that was used last to a person, and waits until they are done. */
  handoff(message: string): Promise<unknown>;
  /** Asks a person, and returns the answer. */
  ask(question: string): Promise<string>;
  /** Runs another workflow, by name or path, on the same pages. Returns what its `run` returns. */
  call(workflow: string, params?: Record<string, unknown>): Promise<unknown>;
}

export interface Definition<Page, Params> {
  description?: string;
  params?: Record<string, Parameter>;
  run(context: Context<Page, Params>): unknown;
}
