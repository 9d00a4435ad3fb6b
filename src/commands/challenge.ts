import { z } from "zod";
import { type Page, unlessGone } from "../browser/page.ts";
import { defineCommand } from "../dispatch/command.ts";
import { toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { findWall, WALL_NAMES, type Wall, wallText } from "../window/walls.ts";

interface Finding {
  status: "clear" | "challenge" | "cleared";
  challengeType: Wall | null;
  manualRequired: boolean;
}

const POLL_MS = 100;

const standing = (wall: Wall): Finding => ({ status: "challenge", challengeType: wall, manualRequired: true });

async function waitUntilClear(page: Page, first: Wall): Promise<Finding> {
  const { deadline, tab } = page;
  let last = first;
  deadline.explain(
    () => new OrielError("timeout", `after ${deadline.ms} ms, still a ${wallText(last)}`, standing(last)),
  );
  // A wall that reloads is gone for a moment, so it must be gone twice running, in one whole document.
  for (let clearIn: number | undefined; ; ) {
    await deadline.pause(POLL_MS);
    await page.until(() => tab.loading.isParsed && tab.loading.pendingUrl === undefined);
    const wall = await findWall(page).catch((error: unknown) => unlessGone(error) ?? last);
    if (!wall && clearIn === tab.loading.documents) break;
    clearIn = wall ? undefined : tab.loading.documents;
    last = wall ?? last;
  }
  return { status: "cleared", challengeType: last, manualRequired: false };
}

const challenge = defineCommand({
  name: "challenge",
  summary: "Say whether a CAPTCHA or a bot wall stands in the tab",
  details: "It only looks. A wall is for a person to pass: see `handoff`.",
  examples: ["challenge", "challenge --wait --timeout 120000"],
  input: z.object({ wait: toggle("Wait until it has gone, and fail if it does not") }),
  effect: "reads",
  timeout: "load",
  queue: "turn",
  async run({ wait }, { page }): Promise<Finding> {
    const wall = await page.read(() => findWall(page));
    if (!wall) return { status: "clear", challengeType: null, manualRequired: false };
    return wait ? waitUntilClear(page, wall) : standing(wall);
  },
  text({ status, challengeType: wall }) {
    if (!wall) return "clear";
    return status === "cleared" ? `cleared: ${WALL_NAMES[wall]} has gone` : wallText(wall);
  },
});

export const challengeCommands = [challenge];
