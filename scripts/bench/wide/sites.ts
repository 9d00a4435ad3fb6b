import { existsSync, readFileSync } from "node:fs";
import { aptInstall } from "../../ensure-browser.ts";
import type { Bench } from "../bench.ts";

// Pages that nothing was tuned to, each under the same bar of controls, so that one tour fits them all.

type Server = Bench["server"];

const GIT_DOCS = "/usr/share/doc/git-doc";
const SWAGGER_UI = `${import.meta.dir}/../node_modules/swagger-ui-dist`;

const BAR = `<title>Wide</title><script>did = {}</script><p id="bar">
  <button id="add" onclick="count.textContent++">Add one</button>
  <span id="count" ondblclick="did.dblclick = true">0</span>
  <button id="tip" onmouseenter="did.hover = true" onfocus="did.focus = true">Tip</button>
  <input id="query" aria-label="Query"> <input id="note" aria-label="Note">
  <input id="box" type="checkbox" aria-label="Box" onchange="did.changes = (did.changes ?? 0) + 1">
  <select id="order" aria-label="Order"><option>Name<option>Price</select>
  <input id="file" type="file" aria-label="File"> <a id="save" href="/notes.txt" download>Save</a>
  <span id="source" draggable="true">Source</span>
  <span id="sink" ondragover="event.preventDefault()" ondrop="did.drop = true">Sink</span></p>`;

function gitDocsPage(server: Server, name: string): string {
  if (!existsSync(GIT_DOCS)) aptInstall(["git-doc"]);
  const source = readFileSync(`${GIT_DOCS}/${name}.html`, "utf8").replace(/^[\s\S]*?<head>|<title>.*<\/title>/g, "");
  return server.page(source.replace(/<body[^>]*>/, (tag) => tag + BAR));
}

export function tablePage(server: Server, rows: number): string {
  const row = (_: unknown, index: number): string =>
    `<tr><td>${index}<td>Order ${(index * 7919) % 100_003}<td>${(index % 977) / 4}<td><a href="/order/${index}">Open</a>`;
  return server.page(`${BAR}<table>${Array.from({ length: rows }, row).join("")}</table>`);
}

/** Half of the frames are on another site, and so in another process. */
function framesPage(server: Server): string {
  const frame = (_: unknown, index: number): string => {
    const url = server.page(`<h2>Panel ${index}</h2><label>Value <input></label> <button>Apply ${index}</button>`);
    return `<iframe title="Panel ${index}" src="${index % 2 ? server.crossSite(url) : url}"></iframe>`;
  };
  return server.page(BAR + Array.from({ length: 20 }, frame).join(""));
}

/** Swagger UI, with 90 operations. */
function reactPage(server: Server): string {
  for (const file of ["swagger-ui.css", "swagger-ui-bundle.js"])
    server.route(`/${file}`, () => new Response(Bun.file(`${SWAGGER_UI}/${file}`)));
  const operation = (summary: string) => ({ summary, responses: { 200: { description: "Done" } } });
  const paths = Array.from({ length: 30 }, (_, index) => [
    `/things/${index}`,
    { get: operation("Read it"), put: operation("Replace it"), delete: operation("Delete it") },
  ]);
  const spec = { openapi: "3.0.0", info: { title: "Things", version: "1" }, paths: Object.fromEntries(paths) };
  return server.page(`<link rel="stylesheet" href="/swagger-ui.css">${BAR}<div id="app"></div>
    <script src="/swagger-ui-bundle.js"></script>
    <script>SwaggerUIBundle({ dom_id: "#app", validatorUrl: null, spec: ${JSON.stringify(spec)} })</script>`);
}

export function smallPage(server: Server): string {
  server.route("/notes.txt", () => new Response("notes"));
  return gitDocsPage(server, "git-rm");
}

export const LARGE_PAGES: Record<string, (server: Server) => string> = {
  "git-config.html": (server) => gitDocsPage(server, "git-config"),
  "Swagger UI": reactPage,
  "20 frames": framesPage,
};
