// Makes one random CSS change to a page, and asks whether `diff` names that element and property.
// BENCH_SEED and BENCH_ROUNDS (the changes on each page) choose the cases. Misses go to stderr.

import { existsSync, readFileSync } from "node:fs";
import { SPINNER_AND_CARET } from "../../../test/support/pixels.ts";
import { ROOT } from "../../compile.ts";
import { aptInstall } from "../../ensure-browser.ts";
import type { Bench } from "../bench.ts";
import { pythonDocsPage, shopPage } from "../pages.ts";

const DEBIAN_PAGES = {
  valgrind: "/usr/share/doc/valgrind/html/index.html",
  "libffi-dev": "/usr/share/doc/libffi8/html/Types.html",
  "libxslt1-dev": "/usr/share/doc/libxslt1-dev/html/index.html",
};
const BOOTSTRAP = {
  "libjs-bootstrap5": "/usr/share/javascript/bootstrap5/css/bootstrap.min.css",
  "libjs-bootstrap5-doc": "/usr/share/doc/libjs-bootstrap5/examples",
};

/** Debian has Bootstrap's examples as templates: front matter, then the body. */
function bootstrapExample(name: string): string {
  const read = (file: string): string => readFileSync(`${BOOTSTRAP["libjs-bootstrap5-doc"]}/${name}/${file}`, "utf8");
  const [, matter, body] = /^---(.*?)---(.*)/s.exec(read("index.html")) ?? [];
  const sheets = [
    readFileSync(BOOTSTRAP["libjs-bootstrap5"], "utf8"),
    ...(matter.match(/[\w-]+\.css/g) ?? []).map(read),
  ];
  return `<!doctype html><meta charset="utf-8"><style>${sheets.join("\n")}</style>${body.replace(/\{\{.*?\}\}/gs, "")}`;
}

interface Change {
  property: string;
  rule: string;
}

/** Runs in the page: adds a rule for one element in view, or for all of its kind. */
function mutate(seed: number): Change {
  document.adoptedStyleSheets = [];
  let state = seed;
  const random = (): number => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((Math.imul(mixed ^ (mixed >>> 7), mixed | 61) ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)];
  const inView = [...document.querySelectorAll("body, body *")].filter((each) => {
    const { top, width, height } = each.getBoundingClientRect();
    return top < innerHeight && width > 0 && height > 0 && each.checkVisibility();
  });
  const element = pick(inView);
  const style = getComputedStyle(element);
  const colour = (): string => `rgb(${[0, 0, 0].map(() => Math.floor(random() * 256))})`;
  const more = (name: string) => () =>
    `${(Number.parseFloat(style.getPropertyValue(name)) || 0) + pick([1, 2, 4, 8, 20])}px`;
  const times = (name: string) => () =>
    `${Math.round(Number.parseFloat(style.getPropertyValue(name)) * pick([0.7, 0.9, 1.2]))}px`;
  const oneOf =
    (...values: string[]) =>
    () =>
      pick(values);
  const lengths =
    "margin-top margin-bottom margin-left margin padding padding-top padding-left border-radius border-width letter-spacing word-spacing text-indent gap";
  const values: Record<string, () => string> = {
    ...Object.fromEntries(lengths.split(" ").map((name) => [name, more(name)])),
    ...Object.fromEntries(["font-size", "width", "height"].map((name) => [name, times(name)])),
    ...Object.fromEntries(["color", "background-color", "border-color"].map((name) => [name, colour])),
    border: () => `2px solid ${colour()}`,
    "box-shadow": () => `0 2px 6px ${colour()}`,
    "line-height": oneOf("1", "2", "30px"),
    "max-width": oneOf("50%", "200px"),
    "font-weight": oneOf("400", "700"),
    "font-style": oneOf("italic"),
    "font-family": oneOf("serif", "sans-serif", "monospace"),
    "text-align": oneOf("center", "right"),
    "text-transform": oneOf("uppercase"),
    "text-decoration": oneOf("underline", "line-through"),
    "white-space": oneOf("nowrap", "pre"),
    "vertical-align": oneOf("top", "super"),
    "justify-content": oneOf("center", "flex-end"),
    "flex-direction": oneOf("column", "row-reverse"),
    "list-style-type": oneOf("square", "decimal"),
    display: oneOf("none", "block", "inline-block", "flex"),
    float: oneOf("left", "right"),
    position: oneOf("absolute"),
    visibility: oneOf("hidden"),
    opacity: oneOf("0.5", "0.9"),
    transform: oneOf("translateX(6px)", "scale(1.1)"),
  };
  const property = pick(Object.keys(values));
  const pathTo = (at: Element): string =>
    at.parentElement
      ? `${pathTo(at.parentElement)} > :nth-child(${[...at.parentElement.children].indexOf(at) + 1})`
      : "html";
  const kind = element.localName + (element.classList[0] ? `.${CSS.escape(element.classList[0])}` : "");
  const selector = random() < 0.3 ? kind : pathTo(element);
  const rule = `${selector} { ${property}: ${values[property]()} !important }`;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rule);
  document.adoptedStyleSheets = [sheet];
  return { property, rule };
}

/** Runs in the page: the rank of the first cause that names only changed elements, and the changed property. */
function rankOf({ rule, property }: Change, causes: { selector: string; property: string }[]): number {
  const longhands = (name: string): string[] => {
    const { style } = document.createElement("p");
    style.setProperty(name, "initial");
    return [...style];
  };
  return causes.findIndex((cause) => {
    const named = [...document.querySelectorAll(cause.selector)];
    const isProperty = longhands(cause.property).some((name) => longhands(property).includes(name));
    return isProperty && named.length > 0 && named.every((each) => each.matches(rule.split(" {")[0]));
  });
}

export default async function causes(bench: Bench): Promise<void> {
  const json = async (...args: string[]) => JSON.parse(await bench.oriel("--json", ...args)).data;
  const inPage = async (script: (...args: never[]) => unknown, ...args: unknown[]) =>
    (await json("eval", `(${script})(...${JSON.stringify(args)})`, "--tab", "changed")).result;
  const diff = () => json("diff", "--tab", "changed", "--other", "original");
  const openBoth = async (url: string): Promise<void> => {
    for (const tab of ["original", "changed"]) await bench.oriel("open", url, "--tab", tab, "-q");
  };
  const missing = Object.entries({ ...DEBIAN_PAGES, ...BOOTSTRAP }).flatMap(([name, path]) =>
    existsSync(path) ? [] : name,
  );
  if (missing.length > 0) aptInstall(missing);
  const pages = [
    bench.server.page(shopPage()),
    `${ROOT}/examples/convergence/reference.html`,
    ...["index.html", "tutorial/controlflow.html", "library/bisect.html"].map(pythonDocsPage),
    ...Object.values(DEBIAN_PAGES),
    ...["pricing", "checkout", "dashboard"].map((name) => bench.server.page(bootstrapExample(name))),
  ];

  const rounds = Number(process.env.BENCH_ROUNDS) || 50;
  let seed = (Number(process.env.BENCH_SEED) || 1) * 1_000_003;
  const ranks: number[] = [];
  for (const url of pages) {
    await openBoth(url);
    for (let seen = 0; seen < rounds; ) {
      seed += 7919;
      const change = await inPage(mutate, seed);
      const { matchPercent, causes: found } = await diff();
      // A change that alters no pixel has no cause to find.
      if (matchPercent === 100) continue;
      seen++;
      ranks.push(await inPage(rankOf, change, found));
      if (ranks.at(-1) !== 0)
        console.error(`rank ${ranks.at(-1)} on ${url}: ${change.rule}\n  ${JSON.stringify(found.slice(0, 3))}`);
    }
  }
  const share = (top: number): string => {
    const hits = ranks.filter((rank) => rank >= 0 && rank < top).length;
    return `${hits} of ${ranks.length} (${((100 * hits) / ranks.length).toFixed(1)}%)`;
  };
  bench.row("The true element and property come first", share(1), "", undefined, "90%");
  bench.row("They are in the top three", share(3), "", undefined, "98%");

  const runs = rounds * 2;
  await openBoth(bench.server.page(shopPage().replace("<header>", `${SPINNER_AND_CARET}<header>`)));
  const baseline = `${bench.folder}/baseline.png`;
  await bench.oriel("screenshot", baseline, "--tab", "original");
  for (const [against, ...args] of [
    ["a tab", "--other", "original"],
    ["a file", "--baseline", baseline],
  ]) {
    let perfect = 0;
    for (let run = 0; run < runs; run++)
      perfect += Number((await json("diff", "--tab", "changed", ...args)).matchPercent === 100);
    bench.row(
      `An unchanged page with a spinner and a caret scores 100% against ${against}`,
      `${perfect} of ${runs}`,
      "",
      undefined,
      "all",
    );
  }
}
