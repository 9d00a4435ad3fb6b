import { z } from "zod";
import { defineCommand } from "../dispatch/command.ts";
import { flag, positional, toggle } from "../dispatch/fields.ts";

const chat = defineCommand({
  name: "chat",
  summary: "Have a model do a task in the browser",
  details:
    "With no message it reads one a line. It needs ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENAI_BASE_URL. `-q` prints only the answer.",
  examples: ["chat 'Open localhost:3000 and find the cheapest kettle'", "chat --model qwen3:8b -v"],
  input: z.object({
    message: positional(z.array(z.string()).default([]), "The task", { text: true }),
    model: flag(z.string().min(1).optional(), "The model; anthropic: or openai: in front picks the endpoint", {
      hint: "NAME",
    }),
    verbose: toggle("Also print each command's reply", { short: "v" }),
    maxSteps: flag(z.number().int().min(1).default(50), "The most requests to the model for one message. Default: 50"),
  }),
  effect: "acts",
  scope: "local",
  run: async (options, context) => (await import("../chat/main.ts")).chat(options, context),
  // The answer was printed as it came.
  text: () => "",
});

export const chatCommands = [chat];
