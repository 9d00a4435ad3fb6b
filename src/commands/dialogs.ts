import { z } from "zod";
import { Action, type Report, reportText } from "../browser/actions/action.ts";
import { type Dialog, describeDialog } from "../browser/dialogs.ts";
import type { Page } from "../browser/page.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";

const answersDialog = { effect: "acts", queue: "skip", worksWhenBlocked: true } as const;

async function answer(page: Page, accept: boolean, text?: string): Promise<Report & { dialog: Dialog }> {
  const { tab } = page;
  const dialog = tab.dialogs.open;
  if (!dialog)
    throw new OrielError(
      "not_found",
      `no dialog is open in ${tab.id}. One that is part of the page has refs: see \`oriel snapshot\`.`,
    );
  if (text !== undefined && dialog.type !== "prompt")
    throw new OrielError("usage", `the ${describeDialog(dialog)} takes no text.`);
  const action = new Action(page);
  // The page is blocked until the answer is given, so the answer cannot wait on it as other input does.
  const answered = page.deadline.race(tab.dialogs.answer(accept, text));
  const report = await action.run(async () => {
    await answered;
    action.markSent();
    await action.prepare();
  });
  return { dialog, ...report };
}

const accept = defineCommand({
  ...answersDialog,
  name: "dialog accept",
  summary: "Accept the open confirm or prompt",
  examples: ["dialog accept", "dialog accept 'New name'"],
  input: z.object({ text: positional(z.string().optional(), "The answer to a prompt", { text: true }) }),
  run: ({ text }, { page }) => answer(page, true, text),
  text: (data) => reportText(`accepted ${describeDialog(data.dialog)}`, data),
});

const dismiss = defineCommand({
  ...answersDialog,
  name: "dialog dismiss",
  summary: "Cancel the open confirm or prompt",
  examples: ["dialog dismiss"],
  input: z.object({}),
  run: (_, { page }) => answer(page, false),
  text: (data) => reportText(`dismissed ${describeDialog(data.dialog)}`, data),
});

const status = defineCommand({
  ...answersDialog,
  name: "dialog status",
  summary: "Say whether a dialog is open",
  examples: ["dialog status"],
  input: z.object({}),
  effect: "reads",
  run: (_, { page: { tab } }) => ({
    open: tab.dialogs.open !== undefined,
    dialog: tab.dialogs.open,
    text: tab.dialogs.open?.message,
  }),
  text: ({ dialog }) => (dialog ? `${describeDialog(dialog)} is open` : "no dialog is open"),
});

export const dialogCommands = [accept, dismiss, status];
