import { afterAll, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { serveGrid, startChrome } from "../support/grid.ts";
import { eventually, useOriel } from "../support/oriel.ts";

const token = "t0ken-of-the-grid";
const grid = serveGrid({ capacity: 1, token });
const oriel = useOriel();
const { server, cwd } = oriel;
afterAll(grid.stop);

const ADDRESSES = {
  browserless: `ws://${grid.host}/chromium?token=${token}`,
  selenium: `http://me:${token}@${grid.host}`,
};
const on = (provider, url = ADDRESSES[provider]) => ["--provider", provider, "--provider-url", url];
const allReleased = () => eventually(() => grid.browsers.size === 0);

writeFileSync(
  `${cwd}/visit.ts`,
  `export default { async run({ page }) {
    await page().open("${server.page("hi")}");
    return (await page().eval("localStorage.visits = Number(localStorage.visits ?? 0) + 1")).result;
  } };`,
);

test.each(Object.keys(ADDRESSES))("%s: a busy grid is waited for, and every lease is released", async (provider) => {
  grid.counts.busy = 0;
  const { runs } = await oriel.json("run", "visit.ts", "visit.ts", "--workers", "2", ...on(provider));
  expect(runs.map(({ result }) => result)).toEqual([1, 1]);
  expect(grid.counts.busy).toBeGreaterThan(0);
  await allReleased();
});

test("a wrong token, a grid that is down and one that stays busy each say so, without the token", async () => {
  const wrong = await oriel.fails("run", "visit.ts", ...on("browserless", `ws://${grid.host}?token=wrong-key`));
  expect(wrong).toMatchObject({ code: "provider_failed", exitCode: 3, error: expect.stringContaining("the token") });
  expect(JSON.stringify(wrong)).not.toContain("wrong-key");
  const gone = serveGrid({ capacity: 0, token });
  const address = on("selenium", `http://me:${token}@${gone.host}`);
  const { stderr } = await oriel.run(["get", "url", ...address], { env: { ORIEL_PROVIDER_WAIT: "300" } });
  expect(stderr).toContain("still busy");
  await gone.stop();
  expect((await oriel.fails("get", "url", ...address)).error).toContain("cannot be reached");
});

test("uploads, downloads and screenshots cross the connection", async () => {
  const bytes = randomBytes(2_500_000);
  writeFileSync(`${cwd}/up.bin`, bytes);
  let uploaded: File | undefined;
  server.route("/up", async (request) => {
    uploaded = (await request.formData()).get("file");
    return new Response(null, { status: 204 });
  });
  const types = { bin: "application/octet-stream", txt: "text/plain" };
  const links = Object.entries(types).map(([name, type]) => {
    const headers = { "content-type": type, "content-disposition": `attachment; filename=down.${name}` };
    return `<a href="${server.route(`/${name}`, () => new Response(bytes, { headers }))}">${name}</a>`;
  });
  await oriel.open(
    `<form method=post action=/up enctype=multipart/form-data><input type=file name=file onchange="form.submit()"></form>${links}`,
    ...on("selenium"),
  );
  await oriel("upload", "input", "up.bin");
  await eventually(() => uploaded);
  expect(uploaded.name).toBe("up.bin");
  expect(bytes.equals(await uploaded.bytes())).toBe(true);
  for (const name of Object.keys(types)) {
    await oriel("download", `text=${name}`, `down.${name}`);
    expect(bytes.equals(readFileSync(`${cwd}/down.${name}`))).toBe(true);
  }
  expect(
    readFileSync(await oriel("screenshot"))
      .subarray(1, 4)
      .toString(),
  ).toBe("PNG");
  await oriel("daemon", "stop");
  await allReleased();
});

test("runs that share one browser over --cdp do not share its storage", async () => {
  const chrome = await startChrome();
  try {
    const { runs } = await oriel.json("run", "visit.ts", "visit.ts", "--cdp", chrome.url);
    expect(runs.map(({ result }) => result)).toEqual([1, 1]);
  } finally {
    await chrome.stop();
  }
});
