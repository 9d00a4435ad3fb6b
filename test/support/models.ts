// A model's endpoint on loopback, in the two wire formats that `chat` speaks. An answer is { text, commands, cut }.

/** In pieces of three characters, as real servers split words and arguments anywhere. */
const pieces = (text = "") => text.match(/.{1,3}/gsu) ?? [];
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, fields = {}) => `event: ${type}\n${data({ type, ...fields })}`;
let lastId = 0;

const openai = {
  path: "/v1/chat/completions",
  variables: (origin) => ({ OPENAI_BASE_URL: `${origin}/v1`, OPENAI_API_KEY: "key-for-tests", ORIEL_MODEL: "local" }),
  keyIn: (headers) => headers.authorization.replace("Bearer ", ""),
  error: (message) => ({ error: { message, type: "invalid_request_error" } }),
  results: ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content),
  stream({ text, commands = [], inOnePiece }) {
    const chunk = (delta, finish_reason = null) => data({ id: "c", choices: [{ index: 0, delta, finish_reason }] });
    const calls = commands.flatMap((command, index) => [
      { index, id: `call_${++lastId}`, type: "function", function: { name: "oriel", arguments: "" } },
      ...pieces(JSON.stringify({ command })).map((piece) => ({ index, function: { arguments: piece } })),
    ]);
    return {
      body: [
        ...(inOnePiece ? [text] : pieces(text)).map((content) => chunk({ content })),
        ...calls.map((call) => chunk({ tool_calls: [call] })),
      ],
      end: [chunk({}, commands.length > 0 ? "tool_calls" : "stop"), "data: [DONE]\n\n"],
    };
  },
};

const anthropic = {
  path: "/v1/messages",
  variables: (origin) => ({ ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: "key-for-tests" }),
  keyIn: (headers) => headers["x-api-key"],
  error: (message) => ({ type: "error", error: { type: "api_error", message } }),
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content.filter(({ type }) => type === "tool_result"))
      .map(({ content }) => content),
  stream({ text, commands = [] }) {
    const blocks = [
      ...(text
        ? [[{ type: "text", text: "" }, pieces(text).map((piece) => ({ type: "text_delta", text: piece }))]]
        : []),
      ...commands.map((command) => [
        { type: "tool_use", id: `toolu_${++lastId}`, name: "oriel", input: {} },
        pieces(JSON.stringify({ command })).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ]),
    ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const stop_reason = commands.length > 0 ? "tool_use" : "end_turn";
    return {
      body: [
        event("message_start", { message: { id: "m", type: "message", role: "assistant", content: [], usage } }),
        event("ping"),
        ...blocks.flatMap(([content_block, deltas], index) => [
          event("content_block_start", { index, content_block }),
          ...deltas.map((delta) => event("content_block_delta", { index, delta })),
          event("content_block_stop", { index }),
        ]),
      ],
      end: [event("message_delta", { delta: { stop_reason }, usage }), event("message_stop")],
    };
  },
};

export const FORMATS = { openai, anthropic };

/**
 * Has the server give these answers in turn, the last one again and again. An answer may also be { status, message },
 * or have `hangs` in place of `cut`. Returns the variables that point `chat` at it, and the requests as they come.
 */
export function script(server, format, ...answers) {
  const requests = [];
  server.route(format.path, async (request) => {
    requests.push({ ...(await request.json()), key: format.keyIn(Object.fromEntries(request.headers)) });
    const answer = answers[Math.min(requests.length, answers.length) - 1];
    if (answer.status)
      return Response.json(format.error(answer.message), { status: answer.status, headers: { "retry-after": "0" } });
    const { body, end } = format.stream(answer);
    const stream = new ReadableStream({
      start(controller) {
        for (const part of answer.cut || answer.hangs ? body : [...body, ...end]) controller.enqueue(part);
        if (!answer.hangs) controller.close();
      },
    });
    return new Response(stream, { headers: { "content-type": "text/event-stream" } });
  });
  return { env: format.variables(server.origin), requests, results: () => format.results(requests.at(-1)) };
}
