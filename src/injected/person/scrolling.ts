import type { Ears } from "./listen.ts";
import { tell } from "./messages.ts";

// A hidden browser has no scrollbars, so the viewer draws the page's.

export function watchScrolling({ early }: Ears, signal: AbortSignal): void {
  let told = "";
  const check = (): void => {
    const height = Math.max(document.scrollingElement?.scrollHeight ?? 0, innerHeight, 1);
    const [start, size] = [scrollY / height, innerHeight / height];
    if (told !== `${start} ${size}`) tell({ type: "scroll", start, size });
    told = `${start} ${size}`;
  };
  const observer = new ResizeObserver(check);
  const watch = (): void => {
    if (document.body) observer.observe(document.body);
  };
  watch();
  early("DOMContentLoaded", watch);
  early("scroll", check);
  early("resize", check);
  signal.addEventListener("abort", () => observer.disconnect());
}

export function scrollToShare(share: number): void {
  scrollTo({ top: share * (document.scrollingElement?.scrollHeight ?? 0), behavior: "instant" });
}
