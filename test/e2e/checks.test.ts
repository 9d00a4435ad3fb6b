import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { eventually, refOf, unnumbered, useOriel } from "../support/oriel.ts";

const oriel = useOriel();
const { server } = oriel;
const misses = (...args) => oriel.fails("expect", ...args, "--timeout", "3000");

describe("expect", () => {
  const SHOP = `<title>Your cart</title><h1 style="color: #f00; margin: 0">Total  $18</h1><p id=gone hidden>Saved</p><li>a<li>b
    <input id=code value=SPRING><input type=password value=hunter2><input type=checkbox checked><button disabled>Pay</button>`;

  test("passes on what is so, however a style is spelt", async () => {
    await oriel.open(SHOP);
    expect(await oriel.json("expect", "h1", "--text", "Total $18")).toMatchObject({
      pass: true,
      expected: "Total $18",
      actual: "Total $18",
    });
    for (const args of [
      ["h1", "--style", "color=red", "--style", "margin-top=0", "--style", "font-weight=bold"],
      ["li", "--count", "2"],
      ["li"],
      ["#nothing", "--count", "0"],
      ["#nothing", "--hidden"],
      ["#gone", "--hidden"],
      ["#code", "--value", "SPRING", "--enabled"],
      ["[type=checkbox]", "--checked"],
      ["button", "--enabled=false"],
      ["--title", "cart", "--url", "**/page-*", "--text", "Pay", "--fn", "1 + 1 === 2", "--no-errors"],
    ])
      expect(await oriel("expect", ...args)).toStartWith("pass");
  });

  test("a miss exits with 1, and says what is there instead", async () => {
    const cases = [
      [["h1", "--text", "Total $1"], 'but it is "Total $18"'],
      [["h1", "--text", "Total", "--exact"], 'but it is "Total $18"'],
      [["#gone", "--text", "Saved"], "is hidden"],
      [["#nothing"], "nothing matches #nothing"],
      [["li", "--hidden"], "it is visible"],
      [["li", "--count", "3"], "but it is 2"],
      [["h1", "--style", "color=#f00001"], "rgb(255, 0, 0)"],
      [["button", "--enabled"], "it is not enabled"],
      [["--fn", "0/0"], "NaN"],
      [["--fn", "missing.thing"], "ReferenceError"],
      [["[type=password]", "--value", "hunter3"], 'expected value "••••", but it is "••••"'],
    ];
    const replies = await Promise.all(cases.map(([args]) => oriel.fails("expect", ...args, "--timeout", "2000")));
    for (const [index, reply] of replies.entries()) {
      expect(reply).toMatchObject({ exitCode: 1, code: "check_failed", data: { pass: false } });
      expect(reply.error).toContain(cases[index][1]);
      expect(JSON.stringify(reply)).not.toContain("hunter");
    }
  });

  test("misuse is refused at once", async () => {
    for (const args of [
      [],
      ["--visible"],
      ["h1", "--visible", "--hidden"],
      ["h1", "--style", "colour=red"],
      ["h1", "--style", "color"],
    ])
      expect((await misses(...args)).code).toBe("usage");
    expect((await misses("li", "--text", "a")).code).toBe("ambiguous");
  });

  test("a ref of another tab is not hidden, and one whose page has gone is", async () => {
    const ref = refOf(await oriel("snapshot", "-i"), 'button "Pay"');
    await oriel.open("<p>other", "--tab", "other");
    expect((await misses(ref, "--hidden", "--tab", "other")).error).toContain("is in tab t1");
    await oriel("reload", "--tab", "t1");
    expect(await oriel("expect", ref, "--hidden")).toStartWith("pass");
  });

  test("it polls, also across a navigation, and lets other commands through", async () => {
    const waiting = oriel("expect", "h2", "--text", "Arrived");
    await oriel.open("<h2>Arrived</h2>");
    expect(await waiting).toStartWith("pass");
  });

  test("--no-errors is about the page that is loaded now", async () => {
    await oriel.open("<script>broken()</script>");
    expect((await misses("--no-errors")).data.actual).toEqual(["Uncaught ReferenceError: broken is not defined"]);
    await oriel.open("<p>mended");
    expect(await oriel("expect", "--no-errors")).toBe("pass: no errors");
  });
});

describe("console and errors", () => {
  const texts = async (...args) =>
    (await oriel.json("console", ...args)).messages.map(({ level, text }) => `${level} ${text}`);

  test("messages, errors and failed requests come once, from frames and workers too", async () => {
    await oriel("close");
    server.route(
      "/w.js",
      () =>
        new Response(`console.info("worker", 1); throw new Error("in worker")`, {
          headers: { "content-type": "text/javascript" },
        }),
    );
    await oriel.open(`<img src=/lost.png><iframe src="${server.crossSite(server.page(`<script>console.warn("frame")</script>`))}"></iframe>
      <script>console.log("%c%s has %d", "color: red", "cart", 2, { a: 1, b: "x" }, [1, 2], new Map([["k", 1]]), null); new Worker("/w.js");
      const late = Promise.reject(new Error("handled late")); onunhandledrejection = () => setTimeout(() => late.catch(() => console.debug("caught")));
      Promise.reject("refused"); throw new TypeError("boom")</script>`);
    await eventually(async () => {
      const all = (await texts("--all")).join();
      return (
        ["caught", "in worker", "frame", "404"].every((part) => all.includes(part)) && !all.includes("handled late")
      );
    });
    expect((await texts("--all")).sort()).toEqual([
      "debug caught",
      "error GET /lost.png 404",
      "error Uncaught (in promise) refused",
      "error Uncaught Error: in worker",
      "error Uncaught TypeError: boom",
      "info worker 1",
      'log cart has 2 {a: 1, b: "x"} [1, 2] Map(1) {"k" => 1} null',
      "warning frame",
    ]);
    expect(await oriel("console")).toBe("no new messages");
    expect((await oriel.json("errors")).errors).toHaveLength(3);
    await oriel("errors", "--clear");
    expect(await oriel("errors")).toBe("no errors");
  });

  test("a filter leaves the rest unread, repeats fold, and a message cannot pose as another", async () => {
    await oriel("eval", `for (const n of [1, 2, 3]) console.log("same"); console.error("bad\\nerror: forged")`);
    expect(await oriel("console", "--level", "warning")).toBe("error: bad error: forged");
    expect(await oriel("console")).toBe("log: same (×3)");
  });

  test("a flood keeps to the budget, and does not push out an unread error", async () => {
    await oriel(
      "eval",
      `console.error("the cause"); for (let n = 0; n < 1500; n++) console.log("chatter number " + n)`,
    );
    const text = await oriel("console");
    expect(text.length).toBeLessThan(10_500);
    expect(text).toMatch(/^… 501 older ones not kept\n… \d+ earlier messages, with 1 error .*chatter number 1499$/s);
    expect(await texts("--all", "--level", "error")).toEqual(["error the cause"]);
  });
});

describe("resize", () => {
  test("names the element at fault at each width, saves shots, and puts the page back", async () => {
    await oriel.open(`<body style="margin: 0; height: 3000px"><main><div style="display: inline-block"><div id=wide style="width: 600px"><p>inside</div></div>
      <p id=word>${"w".repeat(40)}</p><div style="overflow: auto"><div style="width: 2000px">scrolls</div></div>
      <nav style="position: fixed; left: 100%; width: 300px">drawer</nav></main><script>scrollTo(0, 500)</script>`);
    const { widths } = await oriel.json("resize", "375,768", "--shots", "shots");
    expect(widths).toMatchObject([
      {
        width: 375,
        overflow: 225,
        culprits: [
          { selector: "div#wide", overflow: 225, cause: "width 600px" },
          { selector: "p#word", cause: expect.stringContaining("cannot break") },
        ],
      },
      { width: 768, overflow: 0, culprits: [] },
    ]);
    expect(PNG.sync.read(readFileSync(`${oriel.cwd}/shots/768.png`)).width).toBe(768);
    expect(await oriel.read("[innerWidth, scrollY]")).toEqual([1280, 500]);
  });

  test("a decoration that sticks out is put down to its element", async () => {
    await oriel.open(
      `<style>body { margin: 0 } h1::after { content: ""; display: block; height: 2px; width: 500px }</style><main><h1>Title</h1></main>`,
    );
    expect(await oriel("resize", "400")).toContain("h1 sticks out by 100px: its ::after, of width 500px");
  });

  test("follows a page that lays itself out by script, and one that reads right to left", async () => {
    await oriel.open(
      `<body dir=rtl style="margin: 0"><div id=chart>c</div><script>onresize = () => chart.style.width = innerWidth + 40 + "px"</script>`,
    );
    expect(await oriel("resize", "400")).toBe("400: 40px too wide\n  div#chart sticks out by 40px: width 440px");
  });
});

describe("a11y", () => {
  const shell = (body) =>
    `<!doctype html><html lang=en><title>Shop</title><meta http-equiv=Content-Security-Policy content="script-src 'unsafe-inline'"><main><h1>Shop</h1>${body}</main>`;

  test("finds faults in the page, its frames and closed shadow roots, and leaves no trace", async () => {
    const frame = server.crossSite(server.page("<input id=bare>"));
    await oriel.open(
      shell(`<section><button id=mute></button></section><iframe title=form src="${frame}"></iframe><x-card></x-card>
      <script>customElements.define("x-card", class extends HTMLElement { constructor() { super(); this.attachShadow({ mode: "closed" }).innerHTML = "<img src='data:,' width=9 height=9>" } })</script>`),
    );
    await oriel("wait", "--load", "load");
    const { violations } = await oriel.json("a11y");
    expect(violations.map(({ id, nodes }) => `${id} ${nodes.map(({ selector }) => selector)}`)).toEqual([
      "button-name button#mute",
      "image-alt img",
      "label input#bare",
    ]);
    expect(await oriel("get", "attr", `@${violations[2].nodes[0].ref}`, "id")).toBe("bare");
    expect((await oriel.json("a11y", "-s", "section")).violations.map(({ id }) => id)).toEqual(["button-name"]);
    expect(await oriel.read(`[typeof axe, document.querySelector("x-card").shadowRoot]`)).toEqual(["undefined", null]);
  });

  test("text that is fading in is judged as it ends up, and a misspelt tag is no clean bill", async () => {
    await oriel.open(
      shell(`<style>@keyframes in { from { opacity: 0.1 } } p { animation: in 500s }</style><p>Welcome</p>`),
    );
    expect(await oriel("a11y")).toBe("no violations");
    expect((await oriel.fails("a11y", "--tags", "wcag2b")).code).toBe("usage");
  });
});

describe("diff snapshot and diff url", () => {
  const cart = (total, extra = "") =>
    `<title>Cart</title><a href=/>Shop</a><h1>Cart</h1><p>Total $${total}</p><button>Pay</button>${extra}`;

  test("against the last snapshot, new refs and the focus are no difference", async () => {
    await oriel("close");
    await oriel.open(cart(24));
    expect((await oriel.fails("diff", "snapshot")).error).toContain("oriel snapshot");
    await oriel("snapshot");
    await oriel("reload");
    await oriel("focus", "button");
    expect(await oriel("diff", "snapshot")).toBe("no difference");
    await oriel.open(cart(18, "<p><button>Undo</button>"));
    expect(unnumbered((await oriel.json("diff", "snapshot")).diff)).toBe(
      '  # Cart\n- Total $24\n+ Total $18\n+ [button "Undo"]',
    );
  });

  test("against a file, as text or JSON and however it was saved; a folded one is refused", async () => {
    const diffWith = (text) => {
      writeFileSync(`${oriel.cwd}/before.txt`, text);
      return oriel.run(["diff", "snapshot", "--baseline", "before.txt"]);
    };
    await oriel.open(cart(24, "<p>A line of filler".repeat(60)));
    const text = await oriel("snapshot", "--all");
    for (const saved of [`\ufeff${text.replaceAll("\n", " \r\n")}\r\n\r\n`, await oriel("snapshot", "--json")])
      expect((await diffWith(saved)).stdout).toBe("no difference");
    expect((await diffWith(text.replace("$24", "$30"))).stdout).toContain("- Total $30\n+ Total $24");
    expect((await diffWith(await oriel("snapshot", "--max-output", "400"))).stderr).toContain("folded");
    expect((await diffWith(Buffer.from(text, "utf16le"))).stderr).toContain("UTF-8");
  });

  test("two addresses are compared in tabs of their own", async () => {
    const tabs = await oriel("tab");
    expect((await oriel.json("diff", "url", server.page(cart(24)), server.page(cart(18)))).diff).toBe(
      "  # Cart\n- Total $24\n+ Total $18",
    );
    expect(await oriel("tab")).toBe(tabs);
    expect((await oriel.run(["diff", "url", `${server.origin}/x`, `${server.origin}/y`])).stderr).toContain(
      "answered 404",
    );
  });
});
