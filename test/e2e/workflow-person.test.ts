import { afterAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { serveGrid } from "../support/grid.ts";
import { BINARY, eventually, useOriel } from "../support/oriel.ts";
import { usePerson } from "../support/person.ts";

const grid = serveGrid({ capacity: 1, token: "t" });
const oriel = useOriel();
const { show, visit } = usePerson(oriel);
afterAll(grid.stop);

test("a step hands a remote browser to a person, and asks them", async () => {
  writeFileSync(
    `${oriel.cwd}/asks.ts`,
    `export default { async run({ step, page, handoff, ask }) {
      await page("bank").open("${oriel.server.page("<title>Bank</title>")}");
      await step("person", () => handoff("Approve it"));
      return step("code", () => ask("Which one?"));
    } };`,
  );
  const provider = ["--provider", "browserless", "--provider-url", `ws://${grid.host}?token=t`];
  const child = Bun.spawn([BINARY, "run", "asks.ts", "--json", ...provider], { ...oriel, stderr: "pipe" });
  const { value } = await child.stderr.getReader().read();
  const person = await visit(/http\S+/.exec(Buffer.from(value).toString())[0]);
  await person.reads("#message", "Approve it");
  await person.viewer.click("#done");
  await person.reads("#message", "Which one?");
  await person.viewer.keyboard.type("the blue one\n");
  expect(JSON.parse(await child.stdout.text()).data.runs[0].result).toBe("the blue one");
});

test("what a person does in a shown window is recorded, and replays", async () => {
  const { server } = oriel;
  server.route("/enter", "in");
  await oriel.open(
    "<form action=/enter method=post><input type=password name=w aria-label=Passphrase><button style='position:fixed;inset:100px'>Go</button>",
  );
  await oriel("record", "start", "shown");
  const person = await show();
  await person.click("input");
  await person.viewer.keyboard.type("sesame");
  // Finding the button would take an `eval`, which is recorded, perhaps between two of the keys.
  await person.clickAt(110, 110);
  await eventually(() => server.hits("/enter").length > 0);
  await oriel("hide");
  await oriel("record", "stop", "shown.ts");
  expect(readFileSync(`${oriel.cwd}/shown.ts`, "utf8")).not.toContain("sesa");
  await oriel("run", "shown.ts", "--param", "passphrase=other1");
  expect(server.hits("/enter").map(({ body }) => body)).toEqual(["w=sesame", "w=other1"]);
});
