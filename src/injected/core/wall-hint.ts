import { send } from "./state.ts";

/** Tells the daemon that a closer look for a CAPTCHA is worth its calls. Every view asks, so it is cheap. */
export function hintAtWall(): void {
  const isSuspect =
    document.getElementById("px-captcha") ||
    document.getElementsByClassName("cf-turnstile").length > 0 ||
    document.title.startsWith("Just a moment");
  if (isSuspect) send("wall");
}
