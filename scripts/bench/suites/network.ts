import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import type { Bench, Contender } from "../bench.ts";
import { pythonDocsPage, shopPage } from "../pages.ts";
import type { Tool } from "../tools.ts";

const IMAGES = 10;
const ITEMS = 20;

export default async function network(bench: Bench): Promise<void> {
  const { oriel, agentBrowser, server } = bench;
  const againstPeer = (work: string, contender: (tool: Tool) => Contender): Promise<void> =>
    bench.compare(work, {
      oriel: contender(oriel),
      peers: { "agent-browser": { ...contender(agentBrowser), goal: "2×" } },
    });
  const typed = (type: string, body: string | Buffer) => () =>
    new Response(body, { headers: { "content-type": type } });

  const docs = (path: string): string => readFileSync(new URL(pythonDocsPage(path)), "utf8");
  const [tutorial, large] = [docs("tutorial/errors.html"), docs("library/stdtypes.html")];
  // A page that differs each time, so that no conversion is reused.
  const changing = (html: string) => () => `${html}<p>${Math.random()}</p>`;
  const documents = [
    ["Markdown", typed("text/markdown", `# Guide\n\n${"Some words.\n\n".repeat(500)}The end`), "The end"],
    ["a tutorial page", changing(tutorial), "Syntax Errors"],
    ["large", changing(large), "Truth Value Testing"],
    ["large, read again unchanged", large, "Truth Value Testing"],
  ] as const;
  for (const [index, [name, answer, text]] of documents.entries()) {
    const url = server.route(`/docs/${index}/page.html`, answer);
    await againstPeer(`\`read URL\`, ${name}`, (tool) => ({
      run: () => tool("read", url),
      check: (output) => String(output).includes(text),
    }));
  }

  server.route("/dot.png", typed("image/png", PNG.sync.write(new PNG({ width: 8, height: 8 }))));
  const page = server.route("/routed", (request: Request) => {
    const round = new URL(request.url).search.slice(1);
    const images = Array.from({ length: IMAGES }, (_, index) => `<img alt="" src="/dot.png?${round}-${index}">`);
    const ask = `const r = new XMLHttpRequest(); r.open("GET", "/api/title", false); r.send();`;
    return `${shopPage()}${images.join("")}<script>${ask} document.title = r.responseText</script>`;
  });
  for (const tool of [oriel, agentBrowser]) await tool("network", "route", "**/api/title", "--body", "Mocked");
  await againstPeer(`Open and see a page of ${IMAGES} images and one mocked request`, (tool) => ({
    run: async (round) =>
      (await tool("open", `${page}?${round}`)) + (tool === oriel ? "" : await tool("snapshot", "-i")),
    check: (output) => String(output).includes("Mocked"),
  }));

  const login = server.route(
    "/login",
    `<script>for (let n = 0; n < ${ITEMS}; n++) document.cookie = "c" + n + "=" + (localStorage["k" + n] = "token" + n)</script>`,
  );
  const fileOf = (tool: Tool): string => `${tool.env.HOME}/login.json`;
  const state = `${ITEMS} cookies and ${ITEMS} keys of localStorage`;
  for (const tool of [oriel, agentBrowser]) {
    await tool("network", "unroute");
    await tool("open", login);
  }
  await againstPeer(`\`state save\`, ${state}`, (tool) => ({
    before: (round) => tool("eval", `document.cookie = "c0=" + (localStorage.k0 = "round${round}")`),
    run: () => tool("state", "save", fileOf(tool)),
    check: (_, round) => readFileSync(fileOf(tool), "utf8").split(`"round${round}"`).length === 3,
  }));
  const blank = server.route("/blank", "<title>Blank</title>");
  for (const [where, url] of [
    ["its site open", blank],
    ["no site open", "about:blank"],
  ]) {
    await againstPeer(`\`state load\`, ${state}, ${where}`, (tool) => ({
      async before() {
        await tool("open", blank);
        await tool("cookies", "clear");
        await tool("eval", "localStorage.clear()");
        await tool("open", url);
      },
      run: () => tool("state", "load", fileOf(tool)),
      async check() {
        await tool("open", blank);
        const counts = await tool("eval", `localStorage.length + "," + document.cookie.split(";").length`);
        return counts.includes(`${ITEMS},${ITEMS}`);
      },
    }));
  }
}
