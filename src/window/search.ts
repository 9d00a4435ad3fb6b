import { userConfig } from "../dispatch/config.ts";

const DEFAULT_SEARCH_URL = "https://duckduckgo.com/?q=%s";

export function searchAddress(words: string): string {
  const { searchUrl = DEFAULT_SEARCH_URL } = userConfig();
  return searchUrl.replace("%s", () => encodeURIComponent(words.toWellFormed()));
}
