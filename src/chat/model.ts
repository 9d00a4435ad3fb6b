import { APICallError, type LanguageModel, RetryError } from "ai";
import { messageOf, OrielError } from "../protocol/errors.ts";
import { clip, MASK, oneLine } from "../protocol/wording.ts";

const DEFAULT_ANTHROPIC_MODEL = "claude-sonnet-5-6";
const OPENAI_URL = "https://api.openai.com/v1";
const ANTHROPIC_URL = "https://api.anthropic.com/v1";
/** Anthropic requires a limit. OpenAI-compatible servers disagree on its name, so they get none. */
const ANTHROPIC_OUTPUT_TOKENS = 8192;

export interface Endpoint {
  model: LanguageModel;
  maxOutputTokens?: number;
  url: string;
  keyVariable: string;
  key?: string;
}

/** The endpoint that the variables and `--model [anthropic:|openai:]NAME` mean. */
export async function chooseEndpoint(written = process.env.ORIEL_MODEL): Promise<Endpoint> {
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, OPENAI_API_KEY, OPENAI_BASE_URL } = process.env;
  const [, prefix, name] = /^(?:(anthropic|openai):)?(.*)$/s.exec(written ?? "") ?? [];
  const hasOpenAi = Boolean(OPENAI_API_KEY || OPENAI_BASE_URL);
  const suitsAnthropic = !name || name.startsWith("claude") || !hasOpenAi;
  const provider = prefix ?? (ANTHROPIC_API_KEY && suitsAnthropic ? "anthropic" : "openai");

  if (provider === "anthropic") {
    if (!ANTHROPIC_API_KEY) throw new OrielError("no_model", "an Anthropic model needs a key. Set ANTHROPIC_API_KEY.");
    // Anthropic's own tools take this variable without the version.
    const url = checked("ANTHROPIC_BASE_URL", ANTHROPIC_BASE_URL || ANTHROPIC_URL).replace(/(?:\/v1)?$/, "/v1");
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const model = createAnthropic({ baseURL: url, apiKey: ANTHROPIC_API_KEY })(name || DEFAULT_ANTHROPIC_MODEL);
    const maxOutputTokens = ANTHROPIC_OUTPUT_TOKENS;
    return { model, maxOutputTokens, url, keyVariable: "ANTHROPIC_API_KEY", key: ANTHROPIC_API_KEY };
  }
  if (!hasOpenAi) {
    throw new OrielError(
      "no_model",
      "chat needs a model. Set ANTHROPIC_API_KEY; or OPENAI_API_KEY, with --model; or, for a local server, OPENAI_BASE_URL (such as http://localhost:11434/v1), with --model.",
    );
  }
  const url = checked("OPENAI_BASE_URL", OPENAI_BASE_URL || OPENAI_URL);
  if (!name) throw new OrielError("no_model", `name a model of ${new URL(url).host} with --model, or set ORIEL_MODEL.`);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const model = createOpenAICompatible({ name: "openai", baseURL: url, apiKey: OPENAI_API_KEY })(name);
  return { model, url, keyVariable: "OPENAI_API_KEY", key: OPENAI_API_KEY };
}

function checked(variable: string, url: string): string {
  if (URL.parse(url)?.protocol.startsWith("http")) return url.trim().replace(/\/+$/, "");
  throw new OrielError("no_model", `${variable} must begin with http:// or https://.`);
}

/** What went wrong with a request, and what to do. A server may echo the key. */
export function modelFailure(thrown: unknown, { url, keyVariable, key }: Endpoint): OrielError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  const said = oneLine((error as { message?: string } | null)?.message ?? messageOf(error));
  const cause = clip(key ? said.replaceAll(key, MASK) : said, 300);
  const { host } = new URL(url);
  const fail = (message: string): OrielError => new OrielError("model_failed", `${host} ${message}`);

  if (status === 401 || status === 403) return fail(`refused the key (${status}: ${cause}). Check ${keyVariable}.`);
  if (status === 404) return fail(`has no such model or path (404: ${cause}). Check --model and the base URL.`);
  if (status === 429) return fail(`is limiting requests (429: ${cause}). Wait and try again, or check the quota.`);
  if (status && status >= 400) return fail(`answered ${status}: ${cause}. Try again, or another --model.`);
  if (APICallError.isInstance(error) && !status)
    return fail(`could not be reached (${cause}). Check that it is running, and the base URL.`);
  return fail(`broke off its answer (${cause}). No command of that answer was run. Try again.`);
}
