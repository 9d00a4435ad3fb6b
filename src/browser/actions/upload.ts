import { statSync } from "node:fs";
import { basename } from "node:path";
import { ignore, OrielError } from "../../protocol/errors.ts";
import { PageElement } from "../element.ts";
import { chooserOf, type FileChooser, hasWindows } from "../file-choosers.ts";
import type { TargetInput } from "../find.ts";
import { type Page, unlessGone } from "../page.ts";
import { core } from "../scripts.ts";
import { setInputFiles } from "../transfer.ts";
import { type Action, actOn, type ElementReport } from "./action.ts";
import { click } from "./pointer.ts";
import { acting } from "./script.ts";

export interface UploadReport extends ElementReport {
  /** The files' names, joined by commas. */
  value: string;
}

/** Gives files to a file input, or to the chooser that a click on the target opens. */
export async function upload(page: Page, target: TargetInput, files: string[]): Promise<UploadReport> {
  for (const file of files) {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile())
      throw new OrielError(
        "invalid_value",
        `${file} ${stats ? "is not a file" : "does not exist"}. Nothing was uploaded.`,
      );
  }
  const report = await actOn(
    page,
    target,
    async (element, action) => {
      const token = await page.call(acting, "findFileInput", element, page.options.force === true);
      if (token) action.element = new PageElement(element.world, token);
      const chooser = token
        ? await chooserFor(page, action.element as PageElement)
        : await openChooser(action, element);
      if (files.length > 1 && !chooser.isMultiple)
        throw new OrielError("invalid_value", `${action.element} takes one file, not ${files.length}.`);
      await action.send(() => setInputFiles(page.session, chooser, files, page.deadline.signal));
      // Chrome reads the files' details in the background, and only then tells the page.
      await page.callIn(element.world, core, "nextFrame").catch(unlessGone);
    },
    (_, action) => action.refreshElement(),
  );
  return { ...report, value: files.map((file) => basename(file)).join(", ") };
}

async function chooserFor(page: Page, input: PageElement): Promise<FileChooser> {
  const { world } = input;
  const { objectId } = await page.guard(() =>
    world.run(`(handle) => ${core.global}.elementOf(handle)`, [{ value: input.handle }]),
  );
  const { node } = await page.guard(() => world.cdp.send("DOM.describeNode", { objectId }));
  if (objectId) world.cdp.send("Runtime.releaseObject", { objectId }).catch(ignore);
  const isMultiple = (await page.call(core, "attributeOf", input, "multiple", false)) !== null;
  return { cdp: world.cdp, backendNodeId: node.backendNodeId, isMultiple };
}

async function openChooser(action: Action, element: PageElement): Promise<FileChooser> {
  const { page } = action;
  const { cdp } = element.frame;
  const answerer = chooserOf(page.tab);
  let chooser: FileChooser | undefined;
  answerer.onOpened = (opened) => {
    chooser = opened;
  };
  try {
    await page.guard(() => cdp.send("Page.setInterceptFileChooserDialog", { enabled: true }));
    await click(action, element);
    if (!chooser) await action.settle();
  } finally {
    answerer.onOpened = undefined;
    if (hasWindows(page.session.launch))
      cdp.send("Page.setInterceptFileChooserDialog", { enabled: false }).catch(ignore);
  }
  if (!chooser)
    throw new OrielError(
      "no_effect",
      `${element} was clicked, and asked for no file. Try the target 'input[type=file]'.`,
    );
  return chooser;
}
