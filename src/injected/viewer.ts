// The page of the hand-off window. It runs in the person's browser, and is bundled as a page script is.

export { start } from "../window/viewer/main.ts";
