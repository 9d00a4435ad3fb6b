// Where sites keep Markdown for models: twins of their pages, and llms.txt.

const MOST_ANCESTORS = 8;
const LINK = /^[ \t]*[-*+][ \t]+\[([^\]\n]*)\]\([ \t]*<?([^)\s>]+)/gm;

/** The addresses at which a page's Markdown twin may be, the likeliest first. */
export function twinsOf(address: string): string[] {
  const { origin, pathname, search } = new URL(address);
  if (/\.(?:md|markdown|txt)$/i.test(pathname)) return [];
  const paths = pathname.endsWith("/")
    ? [...(pathname === "/" ? [] : [`${pathname.slice(0, -1)}.md`]), `${pathname}index.md`, `${pathname}index.html.md`]
    : [`${pathname}.md`];
  return paths.map((path) => origin + path + search);
}

/** A file's address in each folder from the page's own up to the root. A last step with no dot may be a folder. */
export function ancestorsOf(address: string, file: string): string[] {
  const { origin, pathname } = new URL(address);
  const steps = pathname.split("/").filter(Boolean);
  if (!pathname.endsWith("/") && /\.[a-z]+$/i.test(pathname)) steps.pop();
  const folders = steps.slice(0, MOST_ANCESTORS).map((_, index) => `/${steps.slice(0, index + 1).join("/")}`);
  return ["", ...folders].reverse().map((folder) => `${origin}${folder}/${file}`);
}

function pagePath({ pathname }: URL): string {
  return pathname
    .replace(/(?:\.html?)?(?:\.md)?$/i, "")
    .replace(/\/index$/, "")
    .replace(/\/$/, "");
}

/** The link in an llms.txt that stands for a page: the one with its path, or else the only one with its name. */
export function linkFor(address: string, index: { url: string; text: string }): string | undefined {
  const page = new URL(address);
  const links = [...index.text.matchAll(LINK)].flatMap(([, title = "", href = ""]) => {
    const url = URL.parse(href, index.url);
    return url?.origin === page.origin && url.search === page.search ? { title, url } : [];
  });
  const path = pagePath(page);
  const exact = links.find(({ url }) => pagePath(url) === path);
  if (exact) return exact.url.href;

  const name = path.split("/").at(-1)?.toLowerCase();
  const slugOf = (title: string): string => (title.toLowerCase().match(/[\p{L}\d]+/gu) ?? []).join("-");
  const named = links.filter(
    ({ title, url }) =>
      name &&
      (pagePath(url).toLowerCase().endsWith(`/${name}`) || slugOf(title) === name) &&
      versionsIn(url) === versionsIn(page),
  );
  return new Set(named.map(({ url }) => url.href)).size === 1 ? named[0]?.url.href : undefined;
}

/** /v1/intro has the name of /v2/intro.md, and is another document. */
function versionsIn({ pathname }: URL): string {
  return String(pathname.match(/(?<=\/)v?\d[\d.x]*(?=\/)/gi));
}
