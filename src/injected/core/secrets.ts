import { state } from "./state.ts";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-csc/i;
const SECRET_WORD =
  /(?:^|[^a-z])(?:pass(?:word|wd|code|phrase)|pwd|t?otp|2fa|mfa|cvv|cvc|one.time.(?:code|pass)|(?:verification|security|authentication).code)(?:[^a-z]|$)/i;
const NAMING_ATTRIBUTES = ["name", "id", "aria-label", "placeholder"];

export function isSecretField(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return false;
  if (state.secretFields.has(element)) return true;
  const names = NAMING_ATTRIBUTES.map((name) => element.getAttribute(name) ?? "").join(" ");
  const isSecret =
    element.type === "password" ||
    SECRET_AUTOCOMPLETE.test(element.autocomplete) ||
    (element.type !== "email" && SECRET_WORD.test(names.replace(/([a-z])([A-Z])/g, "$1 $2"))) ||
    isBesideSecretBox(element) ||
    getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";
  if (isSecret) state.secretFields.add(element);
  return isSecret;
}

/** A code split over boxes often marks only the first box. */
function isBesideSecretBox(input: HTMLInputElement): boolean {
  return codeBoxesAround(input).some((box) => SECRET_AUTOCOMPLETE.test(box.autocomplete));
}

const FEWEST_CODE_BOXES = 4;

/** The row of one-character fields that this one belongs to, or none. */
export function codeBoxesAround(input: Element): HTMLInputElement[] {
  if (input.getAttribute("maxlength") !== "1") return [];
  let group = input.parentElement;
  for (let level = 0; group && level < 4; level++, group = group.parentElement) {
    const boxes = group.querySelectorAll<HTMLInputElement>('input[maxlength="1"]');
    if (boxes.length >= FEWEST_CODE_BOXES) return [...boxes];
  }
  return [];
}

/** Catches "show password" on a field that no command has looked at yet. */
export function watchPasswordFields(): void {
  new MutationObserver((records) => {
    for (const { target, oldValue } of records) {
      if (oldValue?.toLowerCase() === "password") state.secretFields.add(target as Element);
    }
  }).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
}
