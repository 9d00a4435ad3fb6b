import { z } from "zod";
import { registry } from "../commands/registry.ts";
import { parseArgv } from "../dispatch/argv.ts";
import type { Caller, Host, Invocation } from "../dispatch/command.ts";
import { userConfig } from "../dispatch/config.ts";
import { parseMethod } from "../dispatch/params.ts";
import { fenceSchema } from "../policy/fence.ts";
import { OrielError } from "../protocol/errors.ts";
import { dataWithNotes, failedOutcome, type Outcome, type Params } from "../protocol/messages.ts";
import { asksForJson, toPrintout } from "../protocol/printout.ts";
import { holdSchema, holdSession } from "./holds.ts";
import type { Tell } from "./server.ts";

const callerSchema = z.object({
  cwd: z.string().startsWith("/").default("/"),
  env: z.record(z.string(), z.string()).default({}),
  stdin: z.string().optional(),
  fence: fenceSchema.optional(),
});
const cliSchema = callerSchema.extend({ argv: z.array(z.string()) });
const callSchema = z.union([
  callerSchema.extend({ method: z.string(), params: z.record(z.string(), z.unknown()).default({}) }),
  cliSchema,
]);

/** The socket's methods: `cli` for the CLI, `call` and `hold` for other front ends, and a command's name. */
export async function answerMethod(
  host: Host,
  method: string,
  params: Params,
  signal: AbortSignal,
  tell: Tell,
): Promise<unknown> {
  const printsNotes = method === "cli" || params.printsNotes === true;
  const execute = async (read: () => Invocation, { cwd, env, stdin, fence }: Caller): Promise<Outcome> => {
    try {
      return await host.execute(read(), { cwd, env, stdin, fence, signal, tell: printsNotes ? tell : undefined });
    } catch (error) {
      return failedOutcome(OrielError.from(error));
    }
  };

  if (method === "hold") return holdSession(host, parse(holdSchema, params), signal);
  if (method === "cli") {
    const request = parse(cliSchema, params);
    const outcome = await execute(() => parseArgv(request.argv, registry), request);
    if (outcome.error?.code === "needs_stdin") throw toError(outcome, outcome.error);
    return toPrintout(outcome, asksForJson(request.argv, { ORIEL_JSON: configuredJson(), ...request.env }));
  }
  if (method === "call") {
    const request = parse(callSchema, params);
    const read = (): Invocation =>
      "argv" in request ? parseArgv(request.argv, registry) : parseMethod(request.method, request.params, registry);
    return execute(read, request);
  }
  const { cwd, ...named } = params;
  const outcome = await execute(() => parseMethod(method, named, registry), parse(callerSchema, { cwd }));
  if (outcome.error) throw toError(outcome, outcome.error);
  return dataWithNotes(outcome);
}

function configuredJson(): string | undefined {
  try {
    return String(userConfig().json);
  } catch {
    // The command has reported the broken file.
    return undefined;
  }
}

function toError(outcome: Outcome, { code, message }: NonNullable<Outcome["error"]>): OrielError {
  return new OrielError(code, message, dataWithNotes(outcome) ?? undefined);
}

function parse<Schema extends z.ZodType>(schema: Schema, params: Params): z.output<Schema> {
  const { data, error } = schema.safeParse(params);
  if (error) throw new OrielError("usage", z.prettifyError(error));
  return data;
}
