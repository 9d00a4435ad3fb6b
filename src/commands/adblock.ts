import { z } from "zod";
import type { Session } from "../browser/session.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";
import { count } from "../protocol/wording.ts";
import { personalOf } from "../window/personal.ts";

const MEANINGS = {
  on: "on for every tab of this session",
  off: "off for every tab of this session",
  auto: "on for the tabs that a person opens, and off for an agent's",
};

interface Status {
  mode: keyof typeof MEANINGS;
  lists: { source: string; rules: number }[];
  updatedAt: string | null;
  blocked: number;
}

const load = () => Promise.all([import("../window/adblock.ts"), import("../window/ad-lists.ts")]);

async function statusOf(session: Session | undefined): Promise<Status> {
  const [{ blockedIn }, { storedLists }] = await load();
  const { lists = [], updatedAt = null } = (await storedLists()) ?? {};
  const setting = session && personalOf(session).adblock;
  return {
    mode: setting === undefined ? "auto" : setting ? "on" : "off",
    lists: lists.map(({ source, rules }) => ({ source, rules })),
    updatedAt,
    blocked: session ? blockedIn(session).requests : 0,
  };
}

function statusText({ mode, lists, updatedAt, blocked }: Status): string {
  const rest = updatedAt
    ? [
        ...lists.map(({ source, rules }) => `${source}: ${count(rules, "rule")}`),
        `updated ${updatedAt.slice(0, 10)}; ${count(blocked, "request")} blocked`,
      ]
    : ["There are no lists, so nothing is blocked yet. `oriel adblock update` fetches them."];
  return [`ad blocking is ${MEANINGS[mode]}`, ...rest].join("\n");
}

const switches = (["on", "off", "auto"] as const).map((mode) =>
  defineCommand({
    name: `adblock ${mode}`,
    summary: `Turn ad blocking ${MEANINGS[mode]}`,
    examples: [`adblock ${mode}`],
    input: z.object({}),
    effect: "acts",
    scope: "session",
    async run(_, { session }) {
      personalOf(session).adblock = mode === "auto" ? undefined : mode === "on";
      await (await load())[0].applyAdblock(session);
      return statusOf(session);
    },
    text: statusText,
  }),
);

const status = defineCommand({
  name: "adblock status",
  summary: "Say where ads are blocked, and by which lists",
  examples: ["adblock status"],
  input: z.object({}),
  effect: "reads",
  scope: "session",
  run: (_, { session }) => statusOf(session),
  text: statusText,
});

const update = defineCommand({
  name: "adblock update",
  summary: "Fetch the ad blocker's lists",
  details: "With no LISTS, those of last time. `default`, and the first time, means EasyList and EasyPrivacy.",
  examples: ["adblock update", "adblock update default ./my-rules.txt"],
  input: z.object({ lists: positional(z.array(z.string().min(1)).max(50).default([]), "Addresses or files") }),
  effect: "acts",
  scope: "daemon",
  timeout: "load",
  async run({ lists }, { host, sessionName, caller, deadline }) {
    const [{ applyAdblock }, { updateLists }] = await load();
    deadline.explain(
      () =>
        new OrielError("timeout", `the lists did not arrive within ${deadline.ms} ms. Allow longer with --timeout.`),
    );
    await updateLists(lists, caller.cwd, deadline.signal);
    await Promise.all(host.sessions.list().map(applyAdblock));
    return statusOf(await host.sessions.find(sessionName));
  },
  text: statusText,
});

export const adblockCommands = [update, ...switches, status];
