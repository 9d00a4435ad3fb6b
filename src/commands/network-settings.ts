import { z } from "zod";
import { setOffline, setPosition } from "../browser/network/conditions.ts";
import { setHeaders, setLogin } from "../browser/network/headers.ts";
import { originOf, toOriginGlob } from "../browser/network/origins.ts";
import { defineCommand, type SessionContext } from "../dispatch/command.ts";
import { flag, positional } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";

const setting = { effect: "acts", scope: "session" } as const;

const origin = flag(z.string().min(1).max(300).optional(), "The origins to send it to. Default: the tab's", {
  hint: "GLOB",
});

async function originFor(written: string | undefined, { session, globals }: SessionContext): Promise<string> {
  const found = written ? toOriginGlob(written) : originOf((await session.tabFor(globals.tab)).url);
  if (found) return found;
  throw new OrielError(
    "usage",
    "the tab is on no site yet, and this is sent to one origin only. Name it: --origin https://example.com",
  );
}

const geo = defineCommand({
  ...setting,
  name: "set geo",
  aliases: ["set geolocation"],
  summary: "Set the position that pages are told of, and let them ask for it",
  examples: ["set geo 37.7749 -122.4194"],
  input: z.object({
    lat: positional(z.number().min(-90).max(90), "The latitude"),
    lng: positional(z.number().min(-180).max(180), "The longitude"),
    accuracy: flag(z.number().min(0).default(10), "The accuracy in metres. Default: 10", { hint: "M" }),
  }),
  async run({ lat: latitude, lng: longitude, accuracy }, { session }) {
    await setPosition(session, { latitude, longitude, accuracy });
    return { latitude, longitude, accuracy };
  },
  text: ({ latitude, longitude }) => `position set to ${latitude}, ${longitude}`,
});

const offline = defineCommand({
  ...setting,
  name: "set offline",
  summary: "Cut the session off from the network, or bring it back",
  examples: ["set offline on", "set offline off"],
  input: z.object({ mode: positional(z.enum(["on", "off"]).default("on"), "Default: on", { hint: "on|off" }) }),
  async run({ mode }, { session }) {
    await setOffline(session, mode === "on");
    return { offline: mode === "on" };
  },
  text: (data) => (data.offline ? "offline" : "online"),
});

const headers = defineCommand({
  ...setting,
  name: "set headers",
  summary: "Send extra HTTP headers to one origin",
  details: "They replace the ones set for that origin before, and {} clears them. They never follow a redirect away.",
  examples: [`set headers '{"Authorization":"Bearer abc"}'`, `set headers '{"X-Env":"test"}' --origin '*.example.com'`],
  input: z.object({
    headers: positional(z.record(z.string(), z.string()), "Names and values", { hint: "JSON", secret: true }),
    origin,
  }),
  async run(input, context) {
    const glob = await originFor(input.origin, context);
    await setHeaders(context.session, glob, input.headers);
    return { origin: glob, names: Object.keys(input.headers) };
  },
  text: (data) =>
    data.names.length > 0 ? `sending ${data.names.join(", ")} to ${data.origin}` : `no headers for ${data.origin}`,
});

const credentials = defineCommand({
  ...setting,
  name: "set credentials",
  aliases: ["set auth"],
  summary: "Answer one origin when it asks for an HTTP password",
  examples: ["set credentials admin s3cret", "set credentials admin s3cret --origin staging.example.com"],
  input: z.object({
    user: positional(z.string().regex(/^[^:]*$/, "cannot have a colon"), "The user's name", { text: true }),
    pass: positional(z.string(), "The password", { text: true, secret: true }),
    origin,
  }),
  async run(input, context) {
    const glob = await originFor(input.origin, context);
    await setLogin(context.session, glob, { username: input.user, password: input.pass });
    return { origin: glob, user: input.user };
  },
  text: (data) => `${data.origin} gets the password of ${data.user} when it asks`,
});

export const networkSettingCommands = [geo, offline, headers, credentials];
