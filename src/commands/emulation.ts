import { z } from "zod";
import { emulate, emulatedBy, userAgentOf, type Viewport } from "../browser/emulation.ts";
import { defineCommand } from "../dispatch/command.ts";
import { positional } from "../dispatch/fields.ts";
import { OrielError } from "../protocol/errors.ts";

const LONGEST_SIDE = 32_768;
/** Chrome paints the whole viewport at once, in four bytes a pixel. */
const MOST_PIXELS = 100e6;
const SCHEMES = ["light", "dark", "no-preference"] as const;

const side = z.number().int().min(1).max(LONGEST_SIDE);
const sets = { scope: "session", effect: "acts" } as const;

function viewportText({ width, height, scale }: Viewport): string {
  return `${width}×${height} at scale ${scale}`;
}

const setViewport = defineCommand({
  ...sets,
  name: "set viewport",
  summary: "Set the size of the session's tabs",
  details: "Without SCALE, the scale stays as it is. So does the rest of a device: `set device desktop` ends that.",
  examples: ["set viewport 1440 900", "set viewport 375 812 2"],
  input: z.object({
    width: positional(side, "In CSS pixels"),
    height: positional(side, "In CSS pixels"),
    scale: positional(z.number().min(0.1).max(10).optional(), "Device pixels for each CSS pixel"),
  }),
  async run({ width, height, scale }, { session }) {
    const { viewport: was, device } = emulatedBy(session);
    const viewport = { ...was, width, height, scale: scale ?? was.scale };
    if (width * height * viewport.scale ** 2 > MOST_PIXELS)
      throw new OrielError("too_large", `${viewportText(viewport)} is past the limit of 100 million pixels.`);
    await emulate(session, { viewport });
    return { ...viewport, device: device?.name };
  },
  text: (data) =>
    `viewport ${viewportText(data)}${data.device ? `, still as ${data.device} (\`oriel set device desktop\` ends that)` : ""}`,
});

const setDevice = defineCommand({
  ...sets,
  name: "set device",
  summary: "Emulate a phone or tablet: its viewport, scale, touch and User-Agent",
  details:
    "`desktop` goes back to the default. An unknown name lists the devices. `--user-agent` wins over a device's.",
  examples: ["set device 'iPhone 15'", "set device 'Pixel 5 landscape'", "set device desktop"],
  input: z.object({ name: positional(z.string().min(1), "The device") }),
  assign: (words) => (words.length > 0 ? { name: words.join(" ") } : {}),
  async run({ name }, { session, notes }) {
    const { viewport, device } = (await import("../browser/devices.ts")).settingsOfDevice(name);
    await emulate(session, { viewport, device });
    if (device && session.flags.userAgent) notes.push("the User-Agent stays the one that --user-agent gave");
    if (session.tabs.list().some(({ url }) => url.startsWith("http")))
      notes.push("open pages were served for the earlier device: `oriel reload` asks again");
    return { device: device?.name ?? "Desktop", ...viewport, userAgent: userAgentOf(session) };
  },
  text: (data) => `device ${data.device}, ${viewportText(data)}`,
});

const setMedia = defineCommand({
  ...sets,
  name: "set media",
  summary: "Set the colour scheme and reduced motion that pages are told of",
  details: "Motion is reduced only if the command says so. Without a scheme, that stays as it is.",
  examples: ["set media dark", "set media light reduced-motion"],
  input: z.object({
    features: positional(
      z
        .array(z.enum([...SCHEMES, "reduced-motion"]))
        .min(1)
        .max(2),
      "What the user prefers",
    ),
  }),
  async run({ features }, { session, globals, given }) {
    const [colorScheme = session.flags.colorScheme, second] = SCHEMES.filter((scheme) => features.includes(scheme));
    if (second) throw new OrielError("usage", `give one colour scheme, not ${colorScheme} and ${second}.`);
    if (!given.colorScheme && globals.colorScheme && globals.colorScheme !== colorScheme) {
      throw new OrielError(
        "conflict",
        `ORIEL_COLOR_SCHEME or a config file says ${globals.colorScheme}, and would undo this at the next command. Change it there.`,
      );
    }
    const reducedMotion = features.includes("reduced-motion");
    await emulate(session, { reducedMotion }, colorScheme && { colorScheme });
    return { colorScheme: colorScheme ?? "no-preference", reducedMotion };
  },
  text: ({ colorScheme, reducedMotion }) => `media ${colorScheme}${reducedMotion ? ", reduced motion" : ""}`,
});

export const emulationCommands = [setViewport, setDevice, setMedia];
