import { existsSync } from "node:fs";
import { aptInstall } from "../ensure-browser.ts";

export const PYTHON_DOCS = "/usr/share/doc/python3.11/html";

/** A page of Debian's python3.11-doc. The default has 17,000 elements. */
export function pythonDocsPage(path = "library/stdtypes.html"): string {
  if (!existsSync(PYTHON_DOCS)) aptInstall(["python3.11-doc"]);
  return `file://${PYTHON_DOCS}/${path}`;
}

const GOODS = ["kettle", "lamp", "chair", "mug", "rug", "clock", "vase", "shelf"];
const COLOURS = ["Blue", "Amber", "Slate", "Olive", "Coral"];

/** The small page: a shop with 40 cards, a form and a counter. */
export function shopPage(title = "Shop"): string {
  const cards = COLOURS.flatMap((colour, row) =>
    GOODS.map(
      (good, column) => `<article><h2><a href="/item/${row}-${column}">${colour} ${good}</a></h2>
        <p>A well-made ${good} that ships in ${2 + column} days.</p><p>$${12 + row * 8 + column}</p>
        <button onclick="count.textContent++">Add to cart</button></article>`,
    ),
  );
  return `<!doctype html><meta charset="utf-8"><title>${title}</title>
    <style>body{font:15px sans-serif;margin:24px}main{display:grid;grid-template-columns:repeat(4,1fr);gap:12px}
    article{border:1px solid #ccd;border-radius:8px;padding:12px}h2{font-size:17px;margin:0}</style>
    <header><nav><a href="/">Home</a> <a href="/deals">Deals</a> <a href="/help">Help</a></nav><h1>${title}</h1>
    <label>Search <input id="search"></label> <label><input id="stock" type="checkbox"> In stock</label>
    <label>Sort <select id="sort"><option>Name<option>Price</select></label>
    <button id="add" onclick="this.textContent = 'Cart: ' + ++count.textContent">Cart: 0</button>
    <p>In your cart: <span id="count" ondblclick="this.textContent++">0</span></p></header><main>${cards.join("")}</main>`;
}
