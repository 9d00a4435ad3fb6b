import { z } from "zod";

/** The terms on which a front end lets a model run commands. It comes with each call, and the model cannot change it. */
export const fenceSchema = z.object({
  /** The real path of the folder whose files the model may use. */
  project: z.string().startsWith("/").optional(),
  /** The session of a command that names none. */
  session: z.string(),
  /** The front end's process, if that session is its own and must not outlive it. */
  ownerPid: z.number().int().positive().optional(),
  /** The global flags that the user started the front end with. */
  flags: z.record(z.string(), z.unknown()),
  /** Set where the front end can ask its user: "ask" before a sensitive command, and "given" after a yes. */
  approval: z.enum(["ask", "given"]).optional(),
});

export type Fence = z.infer<typeof fenceSchema>;
