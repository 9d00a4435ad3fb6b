import { describe, expect, test } from "bun:test";
import { split } from "shlex";
import { redirect } from "../support/network.ts";
import { refOf, useOriel } from "../support/oriel.ts";
import { html, serve } from "../support/server.ts";

const typed =
  (type, body, status = 200) =>
  () =>
    new Response(body, { status, headers: { "content-type": type } });
const markdown = (body) => typed("text/markdown", body);
const plain = (body) => typed("text/plain", body);

describe("an address", () => {
  // There is no browser at this path, so a read that started one would fail.
  const oriel = useOriel({ env: { ORIEL_EXECUTABLE_PATH: "/nonexistent" } });
  const { server } = oriel;
  const read = (path, ...flags) => oriel.json("read", server.origin + path, ...flags);
  const fails = (path, ...flags) => oriel.fails("read", server.origin + path, ...flags);

  test("takes the site's own Markdown: by Accept, from a twin, or from the nearest llms.txt", async () => {
    server.route("/asked", (request) =>
      request.headers.get("accept").startsWith("text/markdown") ? markdown("\ufeff# Asked\r\nfor")() : "HTML",
    );
    expect(await read("/asked", "--require-md")).toMatchObject({
      url: `${server.origin}/asked`,
      finalUrl: `${server.origin}/asked`,
      status: 200,
      contentType: "text/markdown",
      source: "markdown",
      truncated: false,
      content: "# Asked\nfor",
    });
    expect(server.log).toHaveLength(1);

    for (const path of ["/twin", "/folder/", "/docs/guide/setup.html", "/docs/faq", "/docs/v1/intro"])
      server.route(path, "HTML");
    server.route("/twin.md", plain("# Twin"));
    server.route("/folder/index.html.md", markdown("# Folder"));
    server.route("/llms.txt", plain("# Site\n\n- [FAQ](/wrong.md)"));
    server.route(
      "/docs/llms.txt",
      plain("# Docs\n\n- [Install](guide/setup.md): how\n- [FAQ](/md/questions.md)\n- [Intro](v2/intro.md)"),
    );
    for (const path of ["/docs/guide/setup.md", "/md/questions.md", "/docs/v2/intro.md"])
      server.route(path, markdown(path));
    expect(await read("/twin")).toMatchObject({ source: "twin", content: "# Twin" });
    expect(await read("/folder/")).toMatchObject({ source: "twin", content: "# Folder" });
    expect(await read("/docs/guide/setup.html")).toMatchObject({
      source: "llms-link",
      content: "/docs/guide/setup.md",
    });
    expect((await read("/docs/faq")).content).toBe("/md/questions.md");
    expect((await read("/docs/v1/intro")).source).toBe("html");
    expect((await read("/twin", "--headers", '{"Accept":"text/html"}')).source).toBe("html");
    expect((await read("/twin", "--raw")).content).toStartWith("<!doctype html>");
    expect((await fails("/docs/v1/intro", "--require-md")).code).toBe("no_markdown");
  });

  test("--llms, which alone fetches llms-full.txt", async () => {
    server.route("/llms-full.txt", plain("# Site\n\n## One\n\nFirst\n\n## Two\n\nSecond"));
    expect((await read("/docs/faq", "--llms", "index", "--filter", "install")).content).toBe(
      "- [Install](guide/setup.md): how",
    );
    expect(server.log.filter(({ path }) => path.includes("llms-full"))).toEqual([]);
    expect((await read("/docs/faq", "--llms", "full", "--filter", "two")).content).toBe("## Two\n\nSecond");
  });

  test("an app's HTML at every path is no twin and no llms.txt", async () => {
    const app = serve();
    app.route("/page", "<h1>Page</h1>");
    app.route("/page.md", plain("<!DOCTYPE html><p>App"));
    app.route("/llms.txt", "<p>App");
    expect(await oriel("read", `${app.origin}/page`)).toBe("# Page");
    expect((await oriel.fails("read", app.origin, "--llms", "index")).code).toBe("no_markdown");
    app.stop();
  });

  test("converts the main content of HTML", async () => {
    server.route(
      "/blog/post",
      `<title>A &amp; B</title><nav>Menu</nav><main><h2>Part <a class=headerlink href=#part>¶</a></h2>
      <p>See <a href="../other?a=1&amp;b=2" title=Other>this</a> <span hidden>not this</span><script>nor()</script>
      <dl><dt><span>term</span><dd>means <code>x</code></dl><pre><code class=language-js><span>a</span> &lt; 1\n  b</code></pre>
      <table><tr><th>K<th>V<tr><td>1<td>2</table></main><footer>Legal</footer>`,
    );
    expect((await read("/blog/post")).content.split(/\n\n+/)).toEqual([
      "# A & B",
      "## Part",
      `See [this](${server.origin}/other?a=1&b=2)`,
      "term",
      "means `x`",
      "```js\na < 1\n  b\n```",
      "| K | V |\n| --- | --- |\n| 1 | 2 |",
    ]);
    server.route("/latin", typed("text/html; charset=ISO-8859-1", Buffer.from("<nav>Menu</nav><p>café", "latin1")));
    expect((await read("/latin")).content).toBe("café");
    server.route("/meta", typed("text/html", Buffer.from("<meta charset=windows-1252><p>café", "latin1")));
    expect((await read("/meta")).content).toBe("café");
    server.route("/mislabelled", typed("text/html; charset=utf8mb4", "<p>café"));
    expect((await read("/mislabelled")).content).toBe("café");
  });

  test("keeps to the budget, and the commands that it names give all the rest", async () => {
    const sections = Array.from({ length: 60 }, (_, n) => `## Part ${n}\n\n${`Word${n} `.repeat(60).trim()}`);
    const whole = sections.join("\n\n");
    server.route("/long", markdown(whole));
    const pages = [];
    for (let command = ["read", `${server.origin}/long?a=1&b=2`]; command; ) {
      const [page, more] = (await oriel(...command)).split("\n\n… ");
      expect(page.length).toBeLessThanOrEqual(10_000);
      pages.push(page);
      command = more && split(/\(oriel (.*); or/.exec(more)[1]);
    }
    expect([pages.length, pages.join("\n\n")]).toEqual([3, whole]);
    expect(await read("/long")).toMatchObject({ content: whole, truncated: false });
    expect((await read("/long", "--max-output", "500")).truncated).toBe(true);
    const from = /^## Part 41 \(from (\d+)\)$/m.exec((await read("/long", "--outline")).content)[1];
    expect((await read("/long", "--from", from)).content).toStartWith(sections[41]);
    expect((await read("/long", "--filter", "word17")).content).toBe(sections[17]);
    expect(await oriel("read", `${server.origin}/long`, "--filter", "absent")).toContain("nothing in");
  });

  test("sees a page change between two reads", async () => {
    for (const word of ["Before", "After!"]) {
      server.route("/changing", `<p>${word}`);
      expect((await read("/changing")).content).toBe(word);
    }
  });

  test("says why it cannot read", async () => {
    server.route("/image", typed("image/png", "PNG"));
    server.route("/app", "<div id=root></div><script>render()</script>");
    server.route("/loop", redirect("/loop"));
    server.route("/to-file", redirect(`file://${import.meta.path}`));
    server.route("/stalls", () => new Promise(() => {}));
    expect(await fails("/absent")).toMatchObject({ code: "unreadable", data: { status: 404 } });
    expect((await fails("/image")).error).toContain("image/png");
    expect((await fails("/app")).error).toContain("oriel open");
    expect((await fails("/loop")).error).toContain("redirects");
    expect((await fails("/to-file")).error).toContain("not file:");
    expect((await fails("/stalls", "--timeout", "200")).code).toBe("timeout");
  });

  test("stops an endless answer at its limit", async () => {
    const chunk = Buffer.from(`${"word ".repeat(20_000)}\n`);
    server.route("/endless.md", () => markdown(new ReadableStream({ pull: (stream) => stream.enqueue(chunk) }))());
    expect((await oriel.run(["read", `${server.origin}/endless.md`])).stderr).toContain("larger than 16 MiB");
  });
});

describe("the live tab", () => {
  const oriel = useOriel();

  test("is read as rendered: scripts, shadow roots and frames, without hidden text or field values", async () => {
    const reply = await oriel.open(`<style>.off { display: none }</style><nav>Menu</nav><main><h1>Live</h1>
      <p class=off>Hidden</p><p id=late></p><x-card>slotted</x-card><input type=password value=hunter2>
      <iframe srcdoc="<p>Framed</p>"></iframe><p><a href=/next>Next</a></p></main>
      <script>late.textContent = "Late <b>"; document.querySelector("x-card").attachShadow({ mode: "open" }).innerHTML = "<h2>Card <slot></slot></h2>"</script>`);
    const link = `[Next](${oriel.server.origin}/next)`;
    expect((await oriel("read")).split(/\n\n+/)).toEqual([
      "# Live",
      expect.stringMatching(/^Late \\?<b>$/),
      "## Card slotted",
      "Framed",
      link,
    ]);
    expect(await oriel("read", refOf(reply, 'link "Next"'))).toBe(link);
    expect(await oriel("read", "-s", "nav")).toBe("Menu");
    expect(await oriel("read", "--raw")).not.toContain("hunter2");
  });

  test("that shows a text file gives the file's own text", async () => {
    await oriel("open", oriel.server.page(plain("# Notes\n\n*One*")));
    expect(await oriel("read")).toBe("# Notes\n\n*One*");
  });

  test("gives its address to --llms and --require-md", async () => {
    oriel.server.route("/llms.txt", plain("# Site"));
    await oriel(
      "open",
      oriel.server.page(() => html("Page")),
    );
    expect(await oriel("read", "--llms", "index")).toBe("# Site");
    expect((await oriel.fails("read", "--require-md")).code).toBe("no_markdown");
  });
});
