// Brings a copy to look like its reference, knowing only what `oriel diff screenshot` prints.
//
//   node examples/convergence/converge.mjs [REFERENCE COPY]
//
// The fixes go into the copy's tab, not its files. ORIEL names the executable. Exits 1 below the goal.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const GOAL = 99.9;
const MOST_ROUNDS = 30;
/** Few at a time, as an agent would, so that the score is seen to climb. */
const ELEMENTS_A_ROUND = 4;
/** These say what differs, but not as a value that can be set. */
const NOT_SETTABLE = ["pixels", "size", "offset", "presence", "value", "src"];

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const executable = process.env.ORIEL ?? (existsSync(beside("../../dist/oriel")) ? beside("../../dist/oriel") : "oriel");

function oriel(...args) {
  const command = ["--json", "--session", `converge-${process.pid}`, ...args];
  const { stdout, error } = spawnSync(executable, command, { encoding: "utf8", maxBuffer: 2 ** 28 });
  if (error) throw new Error(`cannot run ${executable}. Build it with \`npm run build\`, or set ORIEL.`);
  const reply = JSON.parse(stdout);
  if (!reply.success) throw new Error(reply.error);
  return reply.data;
}

/** Runs in the copy's page. */
function apply(causes) {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets.push(sheet);
  for (const { selector, property, actual, expected } of causes) {
    if (property === "text") {
      const texts = [...document.querySelectorAll(selector)].flatMap(({ childNodes }) => [...childNodes]);
      for (const text of texts.filter(({ data }) => data?.replace(/\s+/g, " ").trim() === actual))
        text.data = text.data.replace(/\S(.*\S)?/s, () => expected);
    } else {
      // Every rule gets the same specificity, so the latest fix wins.
      const [element, pseudo] = selector.split("::");
      const index = sheet.insertRule(`:where(${element})${pseudo ? `::${pseudo}` : ""} {}`, sheet.cssRules.length);
      sheet.cssRules[index].style.setProperty(property, expected, "important");
    }
  }
}

function converge(reference, copy) {
  oriel("open", reference, "--tab", "reference");
  oriel("open", copy, "--tab", "copy");
  const tried = new Set();
  for (let round = 0; ; round++) {
    const { matchPercent, sizeMismatch, causes } = oriel("diff", "--tab", "copy", "--other", "reference", "--full");
    const score = sizeMismatch?.wholePercent ?? matchPercent;
    const fresh = causes.filter((cause) => !NOT_SETTABLE.includes(cause.property) && !tried.has(JSON.stringify(cause)));
    const selectors = [...new Set(fresh.map(({ selector }) => selector))].slice(0, ELEMENTS_A_ROUND);
    const fixes = round < MOST_ROUNDS ? fresh.filter(({ selector }) => selectors.includes(selector)) : [];
    console.log(`${score.toFixed(2).padStart(6)}%  ${fixes.length > 0 ? `fixing ${selectors.join(", ")}` : "done"}`);
    if (fixes.length === 0) {
      for (const left of causes.slice(0, 10)) console.log(`left: ${Object.values(left).join("  ")}`);
      return score;
    }
    for (const fix of fixes) tried.add(JSON.stringify(fix));
    oriel("eval", `(${apply})(${JSON.stringify(fixes)})`, "--tab", "copy");
  }
}

const addresses = process.argv.slice(2);
try {
  if (addresses.length !== 0 && addresses.length !== 2)
    throw new Error("give two addresses, REFERENCE and COPY, or none.");
  const [reference = beside("reference.html"), copy = beside("copy.html")] = addresses;
  try {
    process.exitCode = converge(reference, copy) >= GOAL ? 0 : 1;
  } finally {
    oriel("close");
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
