import { z } from "zod";
import { reportText } from "../browser/actions/action.ts";
import { actOnFocus, type KeyReport } from "../browser/actions/keys.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { describeElement } from "../view/refs.ts";

const key = positional(z.string().min(1), "A key such as Enter, ArrowDown or a, or a chord such as Control+a", {
  text: true,
});

function keyText(done: string, report: KeyReport): string {
  return reportText(
    `${done} on ${report.element ? describeElement({ ...report.element, state: "" }) : "the page"}`,
    report,
  );
}

const press = defineCommand({
  name: "press",
  aliases: ["key"],
  summary: "Press a key or a chord on what has the focus",
  examples: ["press Enter", "press Control+a", "press Shift+Tab"],
  input: z.object({ key }),
  effect: "acts",
  run({ key }, { page }) {
    const { keyboard } = page.tab;
    const keys = keyboard.parse(key);
    return actOnFocus(page, (action) => action.send(() => keyboard.press(keys)));
  },
  text: (report, { key }) => keyText(`pressed ${key}`, report),
});

export const keyCommands = [press];
