import { relative } from "node:path";
import { count } from "../protocol/wording.ts";
import type { Failure } from "./failure.ts";
import type { RunResult, StepResult } from "./run.ts";

export interface Report {
  version: 1;
  passed: number;
  failed: number;
  /** Runs that never began, after an interruption. */
  skipped: number;
  durationMs: number;
  runs: RunResult[];
}

function duration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function indent(text: string): string {
  return text.replace(/^/gm, "  ");
}

export function summaryText({ passed, failed, skipped, durationMs }: Report): string {
  return `${passed} passed, ${failed} failed${skipped ? `, ${skipped} not run` : ""} in ${duration(durationMs)}`;
}

function failureText(failure: Failure): string {
  const { code, message, step, file, line, source, expected, actual, url, screenshot, snapshot } = failure;
  const hasValues = expected !== undefined || actual !== undefined;
  return [
    step && `step: ${step}`,
    file && `at ${relative(process.cwd(), file)}:${line}: ${source ?? ""}`,
    `${code}: ${message}`,
    hasValues && `expected: ${JSON.stringify(expected)}\nactual:   ${JSON.stringify(actual)}`,
    url && `page: ${url}`,
    snapshot && `screenshot: ${screenshot ?? "none, as it could not be taken or would show a secret"}`,
    snapshot && `snapshot:\n${indent(snapshot)}`,
    failure.console && `console:\n${indent(failure.console)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function stepText({ name, status, attempts, durationMs }: StepResult): string {
  const tries = attempts > 1 ? `, ${attempts} tries` : "";
  return `${status === "passed" ? "✓" : "✗"} ${name} (${duration(durationMs)}${tries})`;
}

export function runText({ name, status, durationMs, steps, result, failure }: RunResult, withSteps: boolean): string {
  const details = [
    ...(withSteps ? steps.map(stepText) : []),
    result !== undefined && `returned ${JSON.stringify(result)}`,
    failure && failureText(failure),
  ].filter((line) => typeof line === "string");
  return [`${status} ${name}: ${count(steps.length, "step")}, ${duration(durationMs)}`, ...details.map(indent)].join(
    "\n",
  );
}

/** XML 1.0 cannot hold most control characters, even escaped. */
function xml(text: string): string {
  return Bun.escapeHTML(text.toWellFormed().replace(/[^\P{Cc}\t\n]|[\ufffe\uffff]/gu, ""));
}

function junitCase({ name, file, durationMs, steps, failure }: RunResult): string {
  const attachment = failure?.screenshot ? [`[[ATTACHMENT|${failure.screenshot}]]`] : [];
  const path = xml(relative(process.cwd(), file));
  return [
    `<testcase name="${xml(name)}" classname="${path}" file="${path}" time="${durationMs / 1000}">`,
    failure &&
      `<failure type="${failure.code}" message="${xml(failure.message)}">${xml(failureText(failure))}</failure>`,
    `<system-out>${xml([...steps.map(stepText), ...attachment].join("\n"))}</system-out>`,
    "</testcase>",
  ]
    .filter(Boolean)
    .join("\n");
}

export const REPORTERS = {
  json: (report: Report): string => JSON.stringify(report),
  junit({ runs, failed, durationMs }: Report): string {
    const totals = `name="oriel" tests="${runs.length}" failures="${failed}" time="${durationMs / 1000}"`;
    return [
      '<?xml version="1.0" encoding="UTF-8"?>',
      `<testsuites ${totals}>`,
      `<testsuite ${totals}>`,
      ...runs.map(junitCase),
      "</testsuite>",
      "</testsuites>",
    ].join("\n");
  },
};
