import { z } from "zod";
import { addRoute, removeRoutes } from "../browser/network/routes.ts";
import { settingsOf } from "../browser/network/settings.ts";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { clip, count, quote } from "../protocol/wording.ts";

const LARGEST_BODY = 16 * 2 ** 20;
const glob = z.string().min(1).max(2000);

const route = defineCommand({
  name: "network route",
  summary: "Abort the requests that match, or answer them with a mock",
  details:
    "`*` is any text, and a GLOB without one matches any address that holds it. The latest route that matches wins. It holds for every tab, frame and worker of the session.",
  examples: [
    "network route '**/*.png' --abort",
    `network route '**/api/cart' --body '{"items":[]}'`,
    "network route /api/pay --status 503",
  ],
  input: z.object({
    glob: positional(glob, "The addresses"),
    abort: toggle("Fail them, as a lost connection would"),
    body: flag(z.string().max(LARGEST_BODY).optional(), "Answer with this text", { text: true, hint: "TEXT" }),
    status: flag(z.number().int().min(200).max(599).optional(), "Answer with this status. Default: 200", { hint: "N" }),
    contentType: flag(
      z
        .string()
        .regex(/^[ -~]+$/, "must be one line of ASCII")
        .optional(),
      "The answer's type. Default: by its use and its first character",
      { hint: "TYPE" },
    ),
  }),
  effect: "acts",
  scope: "session",
  async run({ glob, abort = false, body, status, contentType }, { session }) {
    if (abort === (body !== undefined || status !== undefined))
      throw new OrielError("usage", "a route takes either --abort, or --body TEXT and --status N.");
    const response = abort ? undefined : { status: status ?? 200, body: body ?? "", contentType };
    await addRoute(session, { glob, response });
    return { glob, status: response?.status ?? null };
  },
  text: (data) => `${data.glob} will ${data.status === null ? "be aborted" : `get a mock ${data.status}`}`,
});

const unroute = defineCommand({
  name: "network unroute",
  summary: "Remove a route, or all of them",
  examples: ["network unroute '**/api/cart'", "network unroute"],
  input: z.object({ glob: positional(glob.optional(), "The route's GLOB, as it was given") }),
  effect: "acts",
  scope: "session",
  async run(input, { session }) {
    const removed = await removeRoutes(session, input.glob);
    const routes = settingsOf(session).routes.map((each) => each.glob);
    if (input.glob !== undefined && removed.length === 0) {
      const known = routes.length > 0 ? `The routes are: ${clip(routes.join(" "), 1000)}` : "The session has none.";
      throw new OrielError("not_found", `there is no route ${quote(input.glob, 200)}. ${known}`);
    }
    return { removed: removed.map((each) => each.glob), routes };
  },
  text: ({ removed, routes }) => `removed ${count(removed.length, "route")}, ${routes.length} left`,
});

export const routeCommands = [route, unroute];
