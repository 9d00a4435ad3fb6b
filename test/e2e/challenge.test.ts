import { beforeAll, describe, expect, test } from "bun:test";
import { useOriel } from "../support/oriel.ts";
import { html } from "../support/server.ts";

// Every host name leads to the test's own server, which plays each vendor from its documented marks.
const oriel = useOriel({ env: { ORIEL_ARGS: "--host-resolver-rules=MAP * 127.0.0.1" } });
const { server } = oriel;

function frame(host, path, style = "") {
  server.route(path.split(/[?#]/)[0], "widget");
  return `<iframe src="http://${host}:${server.port}${path}" style="${style}"></iframe>`;
}
const answered = (name, value) => `<textarea hidden name="${name}">${value}</textarea>`;
const served =
  (status, headers, body = "<p>Wait") =>
  () =>
    html(body, { status, headers });
const anchor = (query = "k=1") => frame("captcha.test", `/recaptcha/api2/anchor?${query}`);
const puzzle = (style) => frame("captcha.test", "/recaptcha/enterprise/bframe?k=1", style);
const hcaptcha = (kind, style) => frame("assets.hcaptcha.com", `/static/hcaptcha.html#frame=${kind}&id=1`, style);
const turnstile = frame("challenges.cloudflare.com", "/turnstile/if");

beforeAll(() => oriel("get", "url"));

describe("challenge", () => {
  test.each([
    ["cloudflare", "a header at any status", served(200, { "cf-mitigated": "challenge" })],
    ["cloudflare", "its options", served(403, {}, "<script>window._cf_chl_opt = {}</script>")],
    ["cloudflare", "its title on a refusal", served(503, {}, "<title>Just a moment...</title>")],
    ["turnstile", "its box", `<div class=cf-turnstile style="height:65px"></div>`],
    [
      "turnstile",
      "a frame in a closed shadow root",
      `<div id=host></div><script>host.attachShadow({ mode: "closed" }).innerHTML = '${turnstile}'</script>`,
    ],
    ["recaptcha", "its checkbox", `<div>${anchor()}${answered("g-recaptcha-response", "")}</div>`],
    ["recaptcha", "an invisible one's puzzle", anchor("size=invisible") + puzzle()],
    ["hcaptcha", "its checkbox", hcaptcha("checkbox")],
    ["arkose", "its frame", frame("client-api.arkoselabs.com", "/fc/gc")],
    ["datadome", "its frame", frame("geo.captcha-delivery.com", "/captcha")],
    ["datadome", "its header", served(403, { "x-dd-b": "1" })],
    ["perimeterx", "its box", `<div id=px-captcha style="height:60px"></div>`],
    ["aws-waf", "its header", served(202, { "x-amzn-waf-action": "challenge" })],
  ])("knows %s by %s, and open mentions it", async (challengeType, _, page) => {
    const { events } = await oriel.json("open", server.page(page));
    expect(events).toContainEqual(expect.objectContaining({ type: "challenge", challengeType }));
    expect(await oriel.json("challenge")).toEqual({ status: "challenge", challengeType, manualRequired: true });
  });

  test.each([
    ["an article on walls", "<title>Just a moment...</title><p>What is _cf_chl_opt = 1, or a captcha?"],
    ["a site that is only protected", served(200, { "x-datadome": "protected", "set-cookie": "cf_clearance=1" })],
    ["an ordinary refusal", served(403, {})],
    ["an invisible reCAPTCHA", anchor("k=1&size=invisible") + puzzle("visibility:hidden")],
    ["a solved reCAPTCHA", `<div>${anchor()}${answered("g-recaptcha-response", "ok")}</div>`],
    ["a solved Turnstile", `<div class=cf-turnstile>${turnstile}${answered("cf-turnstile-response", "ok")}</div>`],
    ["a puzzle kept off the page", hcaptcha("challenge", "position:absolute;top:-10000px")],
    ["a host that only ends alike", frame("notfuncaptcha.com", "/fc/gc")],
  ])("takes %s for none", async (_, page) => {
    expect(await oriel.open(page)).not.toContain("challenge:");
    expect(await oriel.json("challenge")).toEqual({ status: "clear", challengeType: null, manualRequired: false });
  });

  test("an action mentions a wall once, when it appears", async () => {
    await oriel.open(
      `<button onclick="out.innerHTML = '<div id=px-captcha>Press and hold</div>'">Buy</button><div id=out></div>`,
    );
    expect(await oriel("click", "button")).toContain("challenge: PerimeterX");
    expect(await oriel("click", "button")).not.toContain("challenge:");
  });

  test("--wait outlasts a wall that reloads, and fails only when it runs out", async () => {
    let isPassed = false;
    const wall = served(
      403,
      { "cf-mitigated": "challenge" },
      "<script>setTimeout(() => location.reload(), 150)</script>",
    );
    await oriel.open(() => (isPassed ? "<p>Inside" : wall()));
    const waiting = oriel.json("challenge", "--wait");
    expect(await oriel.fails("challenge", "--wait", "--timeout", "1000")).toMatchObject({
      exitCode: 1,
      data: { status: "challenge", manualRequired: true },
    });
    isPassed = true;
    expect(await waiting).toEqual({ status: "cleared", challengeType: "cloudflare", manualRequired: false });
  });
});
