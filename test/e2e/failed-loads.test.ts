import { expect, test } from "bun:test";
import { useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;

async function closedAddress() {
  const closed = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("") });
  const { url } = closed;
  await closed.stop(true);
  return url;
}

test("the error page of a load that failed is not taken for the next page", async () => {
  const [dead, alive] = [await closedAddress(), server.page("<h1>Wanted</h1>")];
  const failings = [`open ${dead}`, `eval "void (location = '${dead}')"`];
  const steps = [...failings, ...failings, ...failings].flatMap((failing) => [failing, `open ${alive}`]);
  const { stdout, stderr } = await oriel.run(["batch", ...steps]);
  expect((stdout + stderr).match(/ 200\n+# Wanted/g), stdout).toHaveLength(6);
});

test("after a failed `open`, the tab is at that address, and a reload tries it again", async () => {
  const url = await closedAddress();
  await oriel.open("<h1>Before</h1>");
  const { stdout, stderr } = await oriel.run(["batch", `open ${url}`, "get url"]);
  expect(stdout + stderr).toContain("ERR_CONNECTION_REFUSED");
  expect((stdout + stderr).split("\n")).toContain(`2. ${url}`);
  using _started = Bun.serve({ hostname: "127.0.0.1", port: url.port, fetch: () => new Response("Up now") });
  expect(await oriel("reload")).toContain("Up now");
});
