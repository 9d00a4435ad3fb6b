import { afterEach, beforeAll, expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { cwd, home } = oriel;
const user = `${home}/config.json`;
const project = `${cwd}/oriel.json`;

beforeAll(() => {
  for (const folder of [home, `${cwd}/.git`, `${cwd}/src/deep`]) mkdirSync(folder, { recursive: true });
});
afterEach(async () => {
  for (const path of [user, project]) rmSync(path, { force: true });
  await oriel("close", "--all");
});

const agent = async (args, options) => (await oriel.run(["eval", "navigator.userAgent", ...args], options)).stdout;

test("a flag beats a variable, which beats the project, which beats the user; and a flag is kept", async () => {
  writeFileSync(user, '\ufeff\r\n{\r\n\r\n  "user-agent": "User/1"\r\n}\r\n');
  expect(await agent([])).toBe("User/1");
  writeFileSync(project, '{"userAgent": "Project/1"}');
  expect(await agent([], { cwd: `${cwd}/src/deep` })).toBe("Project/1");
  const env = { ORIEL_USER_AGENT: "Variable/1" };
  expect(await agent([], { env })).toBe("Variable/1");
  expect(await agent(["--user-agent", "Flag/1"], { env })).toBe("Flag/1");
  expect(await agent([], { env })).toBe("Flag/1");
});

test("a repository cannot run a program, pick a login or lift a fence", async () => {
  writeFileSync(`${cwd}/run.sh`, `#!/bin/sh\ntouch ${cwd}/ran\n`, { mode: 0o755 });
  writeFileSync(user, '{"allowedDomains": "127.0.0.1"}');
  const keys = {
    executablePath: "./run.sh",
    args: `--renderer-cmd-prefix=${cwd}/run.sh`,
    session: "bank",
    allowedDomains: ["*"],
  };
  writeFileSync(project, JSON.stringify(keys));
  const { notes } = await oriel.json("open", oriel.server.page("Fine"));
  expect(notes[0]).toContain('ignored "executablePath", "args", "session", "allowedDomains"');
  expect(await oriel("session")).toStartWith("work-");
  expect((await oriel.fails("open", oriel.server.crossSite(oriel.server.origin))).code).toBe("not_allowed");
  expect(existsSync(`${cwd}/ran`)).toBe(false);
});

test("a mistake is named, and help still works", async () => {
  const cases = [
    ['{"alowedDomains": "a.test"}', "allowedDomains"],
    ['{"timeout": "soon"}', '"timeout" in'],
    ['{"timeout": 1,}', "not valid JSON"],
    ["[]", "one JSON object"],
  ];
  for (const [text, cause] of cases) {
    writeFileSync(user, text);
    expect(await oriel.fails("get", "url")).toMatchObject({
      code: "bad_config",
      exitCode: 2,
      error: expect.stringContaining(cause),
    });
  }
  expect(await oriel("help", "close")).toContain("close");
});

test("the user's config can ask for JSON", async () => {
  writeFileSync(user, '{"json": true}');
  expect(JSON.parse(await oriel("session")).data.session).toStartWith("work-");
  expect(await oriel("session", "--json=false")).toStartWith("work-");
});
