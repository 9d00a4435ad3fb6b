import { ERROR_CODES } from "./errors.ts";
import { dataWithNotes, type Environment, type Outcome, type Printout } from "./messages.ts";

/** Notes go to stderr, so that `$(oriel get title)` is only ever the title. */
export function toPrintout(outcome: Outcome, asJson: boolean): Printout {
  const { text, error, notes = [] } = outcome;
  const exitCode = error ? ERROR_CODES[error.code][0] : 0;
  if (asJson) {
    const reply = { success: !error, data: dataWithNotes(outcome), error: error?.message ?? null, code: error?.code };
    return { stdout: `${JSON.stringify(reply)}\n`, stderr: "", exitCode };
  }
  const printed = text && `${text}\n`;
  const noted = notes.map((note) => `note: ${note}\n`).join("");
  return { stdout: error ? "" : printed, stderr: error ? printed + noted : noted, exitCode };
}

/** Works on the raw words, so that a command line that cannot be read is also refused in JSON. */
export function asksForJson(argv: string[], env: Environment): boolean {
  const flags = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const flag = flags.findLast((word) => word === "--json" || word.startsWith("--json="));
  return flag === "--json" || /^(1|true)$/i.test(flag?.slice("--json=".length) ?? env.ORIEL_JSON ?? "");
}
