import { z } from "zod";
import { act, reportText } from "../browser/actions/action.ts";
import { humanPath, straightPath } from "../browser/actions/curves.ts";
import { afterScrolling } from "../browser/actions/scroll.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { mouseButton } from "./pointer.ts";

const HUMAN = { steps: 24, duration: 400 };

const button = positional(mouseButton.default("left"), "Which button", { hint: "BUTTON" });

const move = defineCommand({
  name: "mouse move",
  summary: "Move the pointer to a point of the viewport",
  examples: ["mouse move 200 140", "mouse move 600 300 --human --seed 7"],
  input: z.object({
    x: positional(z.number(), "CSS pixels from the left"),
    y: positional(z.number(), "CSS pixels from the top"),
    human: toggle("Follow a curve, as a hand does"),
    duration: flag(z.number().min(0).optional(), `How long it takes. Default: 0, or ${HUMAN.duration} with --human`, {
      hint: "MS",
    }),
    steps: flag(
      z.number().int().min(1).max(10_000).optional(),
      `How many moves it makes. Default: 1, or ${HUMAN.steps} with --human or --duration`,
    ),
    seed: flag(z.number().int().optional(), "The same seed gives the same curve"),
  }),
  effect: "acts",
  run(
    {
      x,
      y,
      human,
      duration = human ? HUMAN.duration : 0,
      steps = human || duration ? HUMAN.steps : 1,
      seed = Date.now(),
    },
    { page, deadline },
  ) {
    const { mouse } = page.tab;
    const path = human
      ? humanPath(mouse.position, { x, y }, steps, seed)
      : straightPath(mouse.position, { x, y }, steps);
    deadline.extend(duration);
    return act(page, async (action) => {
      const startedAt = performance.now();
      for (const [index, point] of path.entries()) {
        if (duration > 0) await deadline.pause(startedAt + (duration * (index + 1)) / steps - performance.now());
        await action.send(() => mouse.move(point));
      }
    });
  },
  text: (report, { x, y }) => reportText(`moved to ${x},${y}`, report),
});

const down = defineCommand({
  name: "mouse down",
  summary: "Press a mouse button, and hold it",
  examples: ["mouse down", "mouse down right"],
  input: z.object({ button }),
  effect: "acts",
  run: ({ button }, { page }) => act(page, (action) => action.send(() => page.tab.mouse.down(button))),
  text: (report, { button }) => reportText(`${button} button down`, report),
});

const up = defineCommand({
  name: "mouse up",
  summary: "Release a mouse button",
  examples: ["mouse up"],
  input: z.object({ button }),
  effect: "acts",
  run: ({ button }, { page }) => act(page, (action) => action.send(() => page.tab.mouse.up(button))),
  text: (report, { button }) => reportText(`${button} button up`, report),
});

const wheel = defineCommand({
  name: "mouse wheel",
  summary: "Turn the wheel where the pointer is",
  examples: ["mouse wheel 400", "mouse wheel -120 40"],
  input: z.object({
    dy: positional(z.number(), "Pixels down; negative for up"),
    dx: positional(z.number().default(0), "Pixels to the right"),
  }),
  effect: "acts",
  run: ({ dy, dx }, { page }) =>
    act(page, async (action) => {
      await action.send(() => page.tab.mouse.wheel(dx, dy));
      // The compositor scrolls first, and tells the page a frame later.
      for (let frames = 0; frames < 2; frames++) await afterScrolling(action, page.tab.frames.main);
    }),
  text: (report, { dy, dx }) => reportText(`turned the wheel by ${dy}${dx ? `, ${dx}` : ""}`, report),
});

export const mouseCommands = [move, down, up, wheel];
