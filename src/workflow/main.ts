import { Client } from "../client/client.ts";
import type { LocalContext } from "../dispatch/command.ts";
import { browserFlags, pickFlags } from "../dispatch/globals.ts";
import { ERROR_CODES, OrielError } from "../protocol/errors.ts";
import { loadWorkflow } from "./load.ts";
import { findWorkflow } from "./location.ts";
import { Output } from "./output.ts";
import { parsePairs, refuseUnknown, resolveParams } from "./params.ts";
import { REPORTERS, type Report, runText, summaryText } from "./reporters.ts";
import { readRows } from "./rows.ts";
import { type Job, Run, type RunResult } from "./run.ts";
import { ownerOf, Scope } from "./scope.ts";
import { Vault } from "./vault.ts";

export interface RunOptions {
  files: string[];
  param: string[];
  params?: string;
  workers: number;
  reporter?: keyof typeof REPORTERS;
}

/** `oriel run`. It prints as it goes, and throws with the report if a run failed. */
export async function runWorkflows(options: RunOptions, cli: LocalContext): Promise<Report> {
  const { reporter, workers } = options;
  const { json, quiet } = cli.globals;
  refuseConflicts(options, cli);

  const output = new Output();
  const jobs: Job[] = [];
  const mask = (text: string): string =>
    Scope.current?.vault.mask(text) ?? jobs.reduce((rest, { vault }) => vault.mask(rest), text);
  const textChannel = json || reporter ? "stderr" : "stdout";
  output.capture(mask, textChannel);
  // It would end every run with no report, and perhaps with the code of a success.
  const { exit } = process;
  process.exit = () => {
    throw new OrielError("workflow_failed", "a workflow cannot call process.exit. Return to pass, or throw to fail.");
  };
  try {
    for await (const job of plan(options, cli)) jobs.push(job);
    const report = await runAll(jobs, workers, cli, output, (result) => {
      if (json || (quiet && !result.failure)) return;
      output.print(result.failure ? "stderr" : textChannel, `${runText(result, jobs.length === 1)}\n`);
    });
    if (reporter && !json) output.print("stdout", `${REPORTERS[reporter](report)}\n`);
    if (report.passed < jobs.length) throw failureOf(report);
    return report;
  } finally {
    process.exit = exit;
    await output.end();
  }
}

function refuseConflicts({ reporter, workers }: RunOptions, { globals, given }: LocalContext): void {
  if (globals.json && reporter === "junit")
    throw new OrielError("usage", "--json and --reporter junit both need stdout. Give one.");
  const shared = given.session !== undefined ? "session" : globals.profile && "profile";
  if (shared && workers > 1)
    throw new OrielError(
      "usage",
      `workers cannot share one --${shared}. Leave it out, or give each a login with --state.`,
    );
  if (given.restore === true && given.session === undefined)
    throw new OrielError(
      "usage",
      "each run's session has a new name, so there is nothing to restore. Give --restore=NAME.",
    );
}

/** Loads every file and checks every row, so that a mistake costs no browser and no half-done batch. */
async function* plan({ files, param, params }: RunOptions, { caller }: LocalContext): AsyncGenerator<Job> {
  const workflows = await Promise.all(files.map((file) => loadWorkflow(findWorkflow(file, caller.cwd))));
  const pairs = parsePairs(param);
  const rows = params === undefined ? [{}] : await readRows(params);
  refuseUnknown(new Set([pairs, ...rows].flatMap(Object.keys)), workflows);
  const shared = new Vault();
  for (const workflow of workflows) {
    for (const [index, row] of rows.entries()) {
      const label = rows.length > 1 ? `${workflow.name} (row ${index + 1})` : workflow.name;
      const vault = shared.branch();
      yield { label, workflow, vault, params: await resolveParams(workflow, [row, pairs], vault, label) };
    }
  }
}

async function runAll(
  jobs: Job[],
  workers: number,
  cli: LocalContext,
  output: Output,
  onResult: (result: RunResult) => void,
): Promise<Report> {
  const startedAt = performance.now();
  const isUsualBrowser = Object.keys(pickFlags(browserFlags, cli.globals)).every((key) => key === "executablePath");
  const client = new Client(isUsualBrowser ? ["--prelaunch"] : []);
  const active = new Set<Run>();
  const results: RunResult[] = [];
  const totals = { passed: 0, failed: 0 };
  let isInterrupted = false;

  const onStray = (thrown: unknown): void => {
    const owner = ownerOf(thrown);
    if (owner) owner.fail(thrown);
    else for (const run of active) run.stop(thrown);
  };
  process.on("unhandledRejection", onStray).on("uncaughtException", onStray);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      isInterrupted = true;
      for (const run of active) run.stop(new OrielError("cancelled", `the run was interrupted by ${signal}.`));
    });
  }
  output.showStatus(() => {
    const doing = [...active].map(({ job, currentStep }) => job.vault.mask(`${job.label}: ${currentStep ?? "…"}`));
    return `[${totals.passed + totals.failed}/${jobs.length}] ${doing.join(" | ")}`;
  });

  const queue = jobs.entries();
  const work = async (): Promise<void> => {
    for (const [index, job] of queue) {
      if (isInterrupted) return;
      const run = new Run(job, client, cli);
      active.add(run);
      const result = await run.perform();
      active.delete(run);
      results[index] = result;
      totals[result.status]++;
      onResult(result);
    }
  };
  await Promise.all(Array.from({ length: Math.min(workers, jobs.length) }, work));
  const durationMs = Math.round(performance.now() - startedAt);
  return { version: 1, ...totals, skipped: jobs.length - results.length, durationMs, runs: results };
}

/** When no run got a browser, the exit code says that the environment is at fault. */
function failureOf(report: Report): OrielError {
  const first = report.runs.find(({ failure }) => failure);
  const isEnvironment = report.runs.every(({ failure }) => failure && ERROR_CODES[failure.code][0] === 3);
  const code = isEnvironment && first?.failure ? first.failure.code : "workflow_failed";
  const where = first?.failure?.step ? `, at step ${first.failure.step}` : "";
  const cause = first?.failure ? ` First: ${first.name}${where}: ${first.failure.message.split("\n")[0]}` : "";
  return new OrielError(code, `${summaryText(report)}.${cause}`, report);
}
