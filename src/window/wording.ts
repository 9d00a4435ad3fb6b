import type { Shown } from "./show.ts";

export function addressText(url: string): string {
  const { port } = new URL(url);
  return `${url}\nThe address works once. From another machine, first run: ssh -L ${port}:127.0.0.1:${port} HOST`;
}

export function shownText({ tabId, url, where }: Shown): string {
  if (url === null) return `showing ${tabId} in ${where === "window" ? "a window" : "the default browser"}`;
  const lead = where === "address" ? "waits for a person to open" : "is in the viewer that is open. Another can open";
  return `${tabId} ${lead} ${addressText(url)}`;
}
