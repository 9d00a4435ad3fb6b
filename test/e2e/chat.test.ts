import { describe, expect, test } from "bun:test";
import { FORMATS, script } from "../support/models.ts";
import { BINARY, eventually, useOriel } from "../support/oriel.ts";

const NO_KEYS = { ANTHROPIC_API_KEY: "", ANTHROPIC_BASE_URL: "", OPENAI_API_KEY: "", OPENAI_BASE_URL: "" };
const oriel = useOriel({ env: NO_KEYS });
const { server } = oriel;
const shop = server.route(
  "/shop",
  `<h1>Shop</h1><button onclick="fetch('/bought')">Buy</button>
  <input type="file" onchange="fetch('/sent', { method: 'POST', body: this.files[0] })">`,
);
server.route("/bought", "");
server.route("/sent", "");
const chat = ({ env }, args, stdin = undefined) => oriel.run(["chat", ...args], { env, stdin });
const sessions = async () => (await oriel.json("daemon", "status")).sessions ?? [];

describe.each(Object.keys(FORMATS))("in the %s format", (name) => {
  const model = (...answers) => script(server, FORMATS[name], ...answers);

  test("split tool calls run in order, and their replies go back to the model", async () => {
    const bought = server.hits("/bought").length;
    const endpoint = model(
      { text: "Looking.", commands: [`open ${shop}`, "click 'text=Buy'"] },
      { text: "Bought it ✓" },
    );
    const { stdout, stderr, exitCode } = await chat(endpoint, ["Buy", "it"]);
    expect([stdout, exitCode]).toEqual(["Looking.\nBought it ✓", 0]);
    expect(stderr).toBe(`> open ${shop}\n> click 'text=Buy'`);
    expect(server.hits("/bought")).toHaveLength(bought + 1);
    expect(endpoint.requests[0]).toMatchObject({ key: "key-for-tests", stream: true });
    expect(endpoint.results()).toEqual([expect.stringContaining("# Shop"), expect.stringContaining("GET /bought 200")]);
    expect(await sessions()).toEqual([]);
  });

  test("a 401 names the variable, and never the key", async () => {
    const endpoint = model({ status: 401, message: "key-for-tests is wrong" });
    const { stderr, exitCode } = await chat(endpoint, ["hello"]);
    expect(stderr).toContain(`Check ${name.toUpperCase()}_API_KEY`);
    expect(stderr).not.toContain("key-for-tests");
    expect([exitCode, endpoint.requests.length]).toEqual([3, 1]);
  });

  test("a 429 is tried again, but not for ever", async () => {
    const limited = { status: 429, message: "slow down" };
    expect(await chat(model(limited, { text: "Hello" }), ["hello"])).toMatchObject({ stdout: "Hello", exitCode: 0 });
    const endpoint = model(limited);
    expect(await chat(endpoint, ["hello"])).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/429: slow down/),
    });
    expect(endpoint.requests).toHaveLength(3);
  });

  test("a cut stream is a failure, and runs no command", async () => {
    for (const answer of [{ text: "All do" }, { commands: [`open ${server.origin}/never`] }]) {
      const { stderr, exitCode } = await chat(model({ ...answer, cut: true }), ["hello"]);
      expect([stderr, exitCode]).toEqual([expect.stringContaining("broke off"), 3]);
    }
    expect(server.hits("/never")).toEqual([]);
  });
});

const model = (...answers) => script(server, FORMATS.openai, ...answers);
const steps = (...commands) => model(...commands.map((command) => ({ commands: [command] })), { text: "Done" });

test("with no key, or no model, it says what to set", async () => {
  const { stderr, exitCode } = await oriel.run(["chat", "hello"]);
  expect([stderr, exitCode]).toEqual([expect.stringMatching(/ANTHROPIC_API_KEY.*OPENAI_API_KEY.*OPENAI_BASE_URL/), 3]);
  expect((await chat({ env: { OPENAI_BASE_URL: server.origin } }, ["hello"])).stderr).toContain("--model");
});

test("-q prints the answer alone, -v the replies too, and --json one line", async () => {
  const work = () => model({ text: "First…", commands: ["version"] }, { text: "Done\u001b[2J" });
  expect(await chat(work(), ["-q", "go"])).toEqual({ stdout: "Done[2J", stderr: "", exitCode: 0 });
  expect((await chat(work(), ["-v", "go"])).stderr).toMatch(/^> version\n {2}oriel \d/);
  const endpoint = work();
  const { data } = JSON.parse((await chat(endpoint, ["go", "--json", "--model", "qwen3:8b"])).stdout);
  expect(data.commands).toEqual([{ command: "version", success: true }]);
  expect(endpoint.requests[0].model).toBe("qwen3:8b");
});

test("a long answer reaches a slow reader whole", async () => {
  const { env } = model({ text: "x".repeat(500_000), inOnePiece: true });
  const slowly = `"$0" chat go | (sleep 0.5; wc -c)`;
  const { stdout } = await oriel.run(["-c", slowly, BINARY], { binary: "/bin/sh", env });
  expect(Number(stdout)).toBe(500_001);
});

test("a call is one command under the policy, and none runs after one that failed", async () => {
  const endpoint = model(
    { commands: ["get title && touch made", `open ${server.origin}/skipped`] },
    ...["daemon stop", "batch 'get title'", "screenshot ../out.png"].map((command) => ({ commands: [command] })),
    { text: "Done" },
  );
  await chat(endpoint, ["go"]);
  const codes = endpoint.results().map((result) => /^error (\w+)/.exec(result)?.[1]);
  expect(codes).toEqual(["usage", "usage", "forbidden", "forbidden", "forbidden"]);
  expect(server.hits("/skipped")).toEqual([]);
});

test("an upload or a saved login needs the user's yes", async () => {
  await Bun.write(`${oriel.cwd}/cv.txt`, "my CV");
  const upload = () => steps(`open ${shop}`, "upload input cv.txt");
  for (const stdin of [undefined, "no\n", "yesterday\n"]) {
    const { stderr } = await chat(upload(), ["apply"], stdin);
    expect(stderr).toContain(`wants to upload "${oriel.cwd}/cv.txt"`);
  }
  expect(server.hits("/sent")).toEqual([]);
  await chat(upload(), ["apply"], "Y\r\n");
  expect(server.hits("/sent").map(({ body }) => body)).toEqual(["my CV"]);

  const logins = ["state load a.json", "get url --state a.json", "get url --restore=work", "get url --session work"];
  logins.push("webmcp invoke any --params @cv.txt");
  const endpoint = steps(...logins);
  await chat(endpoint, ["log in"]);
  expect(endpoint.results()).toEqual(logins.map(() => expect.stringContaining("the user did not allow this")));
});

test("with no display, the user is shown a hand-off's address", async () => {
  const { env } = steps("handoff --timeout 1500");
  const { stderr } = await chat({ env: { ...env, DISPLAY: "", WAYLAND_DISPLAY: "" } }, ["log in"]);
  expect(stderr).toMatch(/waiting for a person to open http:\S+token=/);
});

test("steps and history are bounded", async () => {
  const endpoint = model({ commands: [`eval '"x".repeat(9000)'`] });
  const { stderr, exitCode } = await chat(endpoint, ["the task", "--max-steps", "20", "-q"]);
  expect([stderr, exitCode, endpoint.requests.length]).toEqual([expect.stringContaining("after 20 steps"), 1, 20]);
  for (const { messages } of endpoint.requests) {
    expect(JSON.stringify(messages.slice(1)).length).toBeLessThan(120_000);
    expect(messages[1].content).toBe("the task");
  }
  expect(endpoint.results().at(-1)).toHaveLength(9000);
});

test("with no message it takes one a line, and keeps the conversation and the page", async () => {
  const endpoint = model(
    { commands: [`open ${shop}`] },
    { text: "Open" },
    { commands: ["get url"] },
    { text: "There" },
  );
  expect(await chat(endpoint, ["-q"], "open it\n\nwhere?\nexit\nunread\n")).toMatchObject({ stdout: "Open\nThere" });
  expect(endpoint.results()).toEqual([expect.stringContaining("# Shop"), shop]);
});

test("Ctrl-C stops a command under way, and closes the session", async () => {
  const endpoint = steps(`open ${shop}`, "eval 'fetch(\"/waiting\"); new Promise(() => {})'");
  const env = { ...oriel.env, ...endpoint.env };
  const child = Bun.spawn([BINARY, "chat", "-q", "wait"], { cwd: oriel.cwd, env, stderr: "pipe" });
  await eventually(() => server.hits("/waiting").length > 0);
  child.kill("SIGINT");
  expect([await child.stderr.text(), await child.exited]).toEqual(["error cancelled: stopped.\n", 1]);
  expect([await sessions(), endpoint.requests.length]).toEqual([[], 2]);
});

test("on a terminal, Ctrl-C stops the turn, and at the prompt it ends", async () => {
  const endpoint = model({ text: "Thinking", hangs: true }, { text: "Second answer" });
  let screen = "";
  const child = Bun.spawn([BINARY, "chat"], {
    cwd: oriel.cwd,
    env: { ...oriel.env, ...endpoint.env },
    terminal: { data: (_, bytes) => (screen += Buffer.from(bytes)) },
  });
  const typeAfter = async (pattern, keys) => {
    await eventually(() => pattern.test(screen));
    child.terminal.write(keys);
  };
  await typeAfter(/you: /, "one\r");
  await typeAfter(/Thinking/, "\u0003");
  await typeAfter(/stopped.*you: /s, "two\r");
  await typeAfter(/Second answer.*you: /s, "\u0003");
  expect(await child.exited).toBe(0);
  child.terminal.close();
});
