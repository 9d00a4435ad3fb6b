import { readFileSync } from "node:fs";
import { htmlToMarkdown, initSync } from "mdream/wasm";
import converterPath from "mdream/wasm/mdream_edge_bg.wasm" with { type: "file" };

const NEVER_TEXT = [
  "script, style, noscript, template, svg, canvas, iframe, object, select, textarea, dialog:not([open])",
  "[hidden]:not([hidden=until-found]):not([role=tabpanel]), [style*='display:none'], [style*='display: none']",
  "a.headerlink, a.hash-link, a.header-anchor, a[aria-hidden=true], pre button, img:not([alt]), img[alt='']",
].join(", ");
const FURNITURE = "nav, footer, [role=navigation], [role=banner], [role=contentinfo], [role=search]";
const MAIN = "main, [role=main]";
/** Markdown has no form for these, and the converter would keep their tags, and all the tags inside them. */
const RENAMED: Record<string, string> = {
  dl: "div",
  dt: "p",
  dd: "div",
  details: "div",
  summary: "p",
  address: "p",
  nav: "div",
  mark: "span",
  u: "span",
  small: "span",
  abbr: "span",
};
/** Highlighted code is most of the elements of a documentation page, and neither parser need see those. */
const PLAIN_SPAN = /<span(?: class="[^"<]*")?>([^<]*)<\/span>/g;
/** Between these marks lies a page's main content. A page's own comments are dropped, so it cannot write them. */
const MAIN_START = "<!--main-->";
const MAIN_END = "<!--/main-->";

const LONGEST_REMEMBERED = 4 * 2 ** 20;

// The converter's WebAssembly build is several times as fast as its script, and needs no addon for each platform.
initSync({ module: readFileSync(converterPath) });

/** A long page is read several times in a row: its outline, a section, the next part. It is converted once. */
let last: { html: string; url: string; whole: boolean; markdown: string } | undefined;

/** A page's main content as Markdown. With `whole`, its navigation and footer too. */
export function toMarkdown(html: string, url: string, { whole = false } = {}): string {
  if (last?.url === url && last.whole === whole && last.html === html) return last.markdown;
  const markdown = extract(html, url, whole);
  last = html.length <= LONGEST_REMEMBERED ? { html, url, whole, markdown } : undefined;
  return markdown;
}

function extract(html: string, url: string, whole: boolean): string {
  const { cleaned, title, base } = clean(html, url, whole);
  const convert = (part: string): string =>
    htmlToMarkdown(part.replace(/\n(?=(?:<\/code>)?<\/pre>)/g, ""), { origin: base })
      .replace(/^(?:-|>)[ \t]*\n\n/gm, "")
      .trim();
  const mains = cleaned.split(MAIN_START).flatMap((part, index) => (index > 0 ? part.split(MAIN_END)[0] : []));
  const markdown = convert(mains.join("\n")) || convert(cleaned);
  if (whole || !markdown || /^# /m.test(markdown)) return markdown;
  return [convert(`<h1>${title.replaceAll("<", "&lt;")}</h1>`).replace(/^#$/, ""), markdown].join("\n\n").trim();
}

function clean(html: string, url: string, whole: boolean): { cleaned: string; title: string; base: string } {
  let base = url;
  let title = "";
  let titles = 0;
  let isInMain = false;
  const rewriter = new HTMLRewriter()
    .onDocument({ comments: (comment) => void comment.remove() })
    .on("title", {
      element(element) {
        titles++;
        element.remove();
      },
      text({ text }) {
        if (titles === 1) title += text;
      },
    })
    .on("base[href]", {
      element(element) {
        base = URL.parse(element.getAttribute("href") ?? "", url)?.href ?? url;
      },
    })
    .on(NEVER_TEXT, { element: (element) => void element.remove() })
    .on("a[href]", {
      element(link) {
        // A link within the page, or to a script, leads a reader nowhere.
        if (/^\s*(?:#|javascript:|data:|$)/i.test(link.getAttribute("href") ?? "")) link.removeAndKeepContent();
        else link.removeAttribute("title");
      },
    })
    .on("img[src^='data:']", { element: (image) => void image.setAttribute("src", "") })
    .on("span", { element: (span) => void (span.removed || span.removeAndKeepContent()) });
  if (!whole) {
    rewriter
      .on(MAIN, {
        element(main) {
          if (isInMain || main.removed || !main.canHaveContent) return;
          isInMain = true;
          main.before(MAIN_START, { html: true }).after(MAIN_END, { html: true });
          main.onEndTag(() => {
            isInMain = false;
          });
        },
      })
      .on(FURNITURE, { element: (element) => void (isInMain || element.remove()) });
  }
  rewriter.on(Object.keys(RENAMED).join(), {
    element(element) {
      element.tagName = RENAMED[element.tagName] ?? "div";
    },
  });
  const cleaned = rewriter.transform(html.replace(PLAIN_SPAN, "$1"));
  return { cleaned, title, base };
}
