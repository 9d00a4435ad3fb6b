import { dirname } from "node:path";
import { z } from "zod";
import type { Client } from "../client/client.ts";
import type { LocalContext } from "../dispatch/command.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import type { Context, StepBody } from "./api.ts";
import { assert } from "./assert.ts";
import { Driver } from "./driver.ts";
import { describeFault, type Failure, gatherEvidence } from "./failure.ts";
import { loadWorkflow, type Workflow } from "./load.ts";
import { findWorkflow } from "./location.ts";
import { Pages, type WorkflowPage } from "./pages.ts";
import { refuseUnknown, resolveParams } from "./params.ts";
import { Scope } from "./scope.ts";
import type { Vault } from "./vault.ts";

/** A workflow with its parameters, ready to run. */
export interface Job {
  label: string;
  workflow: Workflow;
  params: Params;
  vault: Vault;
}

export interface StepResult {
  name: string;
  status: "running" | "passed" | "failed";
  attempts: number;
  durationMs: number;
}

export interface RunResult {
  name: string;
  file: string;
  status: "passed" | "failed";
  durationMs: number;
  steps: StepResult[];
  /** What `run` returned. */
  result?: unknown;
  failure?: Failure;
}

const DEEPEST_CALL = 32;

const stepOptionsSchema = z.strictObject({
  retries: z.number().int().min(0).default(0),
  timeout: z
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
});

/** One workflow, in one session. */
export class Run {
  readonly steps: StepResult[] = [];
  readonly root: Scope;
  private readonly driver: Driver;
  private readonly pages: Pages;

  constructor(
    readonly job: Job,
    client: Client,
    private readonly cli: LocalContext,
  ) {
    this.root = new Scope(job.vault);
    this.driver = new Driver(client, cli.given, (error) => this.stop(error));
    this.pages = new Pages(this.driver, cli.registry, this.root);
  }

  get currentStep(): string | undefined {
    return this.steps.findLast(({ status }) => status === "running")?.name;
  }

  /** Fails the run from outside its code. */
  stop(thrown: unknown): void {
    this.root.adopt({ thrown, step: this.currentStep, traces: thrown instanceof Error ? [thrown] : [] });
  }

  /** Never throws, and always gives the session back. */
  async perform(): Promise<RunResult> {
    const { job, driver, pages, root } = this;
    const { vault, workflow } = job;
    const startedAt = performance.now();
    let hasStarted = false;
    driver.hold(vault.values);
    const result = await root.run(async () => {
      await root.start(() => pages.start(root.signal));
      hasStarted = true;
      return workflow.run(this.contextFor(workflow, job.params, []));
    });
    const durationMs = Math.round(performance.now() - startedAt);

    const { fault } = root;
    const failure = fault && (await describeFault(fault, vault));
    if (fault && failure && hasStarted) {
      const where = { driver, vault, registry: this.cli.registry, tab: pages.tabOf(pages.lastName) };
      Object.assign(failure, await gatherEvidence(fault, where).catch(() => ({})));
    }
    await driver.release();
    return {
      name: job.label,
      file: workflow.file,
      status: failure ? "failed" : "passed",
      durationMs,
      steps: this.steps.map((step) => ({ ...step, name: vault.mask(step.name) })),
      result: vault.maskOwn(result),
      failure,
    };
  }

  /** `callers` are the names of the called workflows on the way to this one. */
  private contextFor(workflow: Workflow, params: Params, callers: string[]): Context<WorkflowPage, Params> {
    const { pages } = this;
    const prefix = callers.map((name) => `${name} › `).join("");
    return {
      params,
      assert,
      page: (name) => pages.named(name),
      popup: (name) => pages.popup(name),
      step: <Value>(name: string, ...rest: unknown[]) =>
        this.step(prefix + name, rest.length > 1 ? rest[0] : {}, rest.at(-1) as StepBody<Value>),
      handoff: (message) => pages.invoke(pages.lastName, "handoff", [message]),
      ask: async (question) => String((await pages.invoke(pages.lastName, "ask", [question])).answer),
      call: (written, given = {}) =>
        (Scope.current ?? this.root)
          .start(async () => {
            if (callers.length >= DEEPEST_CALL)
              throw new OrielError("too_large", `workflows call each other more than ${DEEPEST_CALL} deep.`);
            const callee = await loadWorkflow(findWorkflow(written, this.cli.caller.cwd, dirname(workflow.file)));
            refuseUnknown(Object.keys(given), [callee]);
            const own = await resolveParams(callee, [given], this.job.vault, callee.name);
            this.driver.hold(this.job.vault.values);
            return () => callee.run(this.contextFor(callee, own, [...callers, callee.name]));
          })
          .then((begin) => begin()),
    };
  }

  private step<Value>(name: string, written: unknown, body: StepBody<Value>): Promise<Value> {
    const { data: options, error } = stepOptionsSchema.safeParse(written);
    if (error || typeof body !== "function") {
      const problem = error ? z.prettifyError(error) : "its last argument must be a function.";
      throw new OrielError("bad_workflow", `step ${name}: ${problem}`);
    }
    const outer = Scope.current ?? this.root;
    const timeout = options.timeout ?? this.cli.given.timeout;
    const details = { name, timeout, trace: new Error() };
    return outer.start(async () => {
      const startedAt = performance.now();
      const record: StepResult = { name, status: "running", attempts: 0, durationMs: 0 };
      this.steps.push(record);
      for (;;) {
        const scope = new Scope(this.job.vault, outer, details);
        const attempt = ++record.attempts;
        const value = await scope.run(() => body({ signal: scope.signal, attempt }));
        if (scope.fault && attempt <= options.retries && !outer.signal.aborted) continue;
        record.status = scope.fault || outer.signal.aborted ? "failed" : "passed";
        record.durationMs = Math.round(performance.now() - startedAt);
        // The outer scope stops with it, so no `catch` can carry on past a failed step.
        if (scope.fault) outer.adopt(scope.fault);
        return value as Value;
      }
    });
  }
}
