// Shared by the daemon, the viewer and the page script, so that all three spell a chord alike.

export const MODIFIERS = ["ctrl", "alt", "meta", "shift"] as const;
export type Modifier = (typeof MODIFIERS)[number];

/** "ctrl+shift+g", "alt+arrowleft". A sign such as ":" already says whether Shift was down. */
export function spellChord(key: string, isDown: (modifier: Modifier) => boolean): string {
  const isSign = key.length === 1 && key !== " " && key.toLowerCase() === key.toUpperCase();
  const modifiers = MODIFIERS.filter((modifier) => isDown(modifier) && !(modifier === "shift" && isSign));
  return [...modifiers, key === " " ? "space" : key.toLowerCase()].join("+");
}

export function chordOf(event: KeyboardEvent): string {
  return spellChord(event.key, (modifier) => event[`${modifier}Key`]);
}

/** Such a key could be typing, so the page has first call on it. */
export function isPlainKey(event: KeyboardEvent): boolean {
  return !(event.ctrlKey || event.altKey || event.metaKey || /^F\d/.test(event.key));
}
