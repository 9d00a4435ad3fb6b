import type { KeyInput } from "puppeteer-core";
import { CdpKeyboard } from "puppeteer-core/internal/cdp/Input.js";
import { _keyDefinitions } from "puppeteer-core/internal/common/USKeyboardLayout.js";
import { didYouMean } from "../dispatch/suggest.ts";
import { OrielError } from "../protocol/errors.ts";
import { quote } from "../protocol/wording.ts";
import type { CDPSession } from "./cdp.ts";

const IS_MAC = process.platform === "darwin";
const NAMED_KEYS = Object.keys(_keyDefinitions).filter((key) => key.length > 1) as KeyInput[];
const KEYS_BY_NAME = new Map<string, KeyInput>([
  ...NAMED_KEYS.map((key): [string, KeyInput] => [key.toLowerCase(), key]),
  ...Object.entries<KeyInput>({
    ctrl: "Control",
    cmd: "Meta",
    command: "Meta",
    option: "Alt",
    controlormeta: IS_MAC ? "Meta" : "Control",
    esc: "Escape",
    return: "Enter",
    del: "Delete",
    up: "ArrowUp",
    down: "ArrowDown",
    left: "ArrowLeft",
    right: "ArrowRight",
    plus: "+",
  }),
]);
const MODIFIERS = /^(?:Alt|Control|Meta|Shift)(?:Left|Right)?$/;
const META_BIT = 4;
/** On a Mac these chords are menu items, which a hidden browser does not have. */
const MAC_COMMANDS: Record<string, string> = {
  KeyA: "selectAll",
  KeyC: "copy",
  KeyV: "paste",
  KeyX: "cut",
  KeyZ: "undo",
};

/** Real key events. Each method sends all of its events at once, and resolves when the page has handled them. */
export class Keyboard {
  private readonly keys: CdpKeyboard;

  constructor(private readonly cdp: CDPSession) {
    this.keys = new CdpKeyboard(cdp);
  }

  /** The bits of the modifier keys that are held down. */
  get modifiers(): number {
    return this.keys._modifiers;
  }

  /** Reads "Enter", "a" or "Control+Shift+k" into its keys. */
  parse(chord: string): string[] {
    const keys = chord.split(/(?<!^|\+)\+/).map(keyNamed);
    const stray = keys.slice(0, -1).find((key) => !MODIFIERS.test(key));
    if (stray) throw new OrielError("usage", `${quote(stray)} is not a modifier. A chord looks like Control+Shift+k.`);
    return keys;
  }

  press(keys: string[]): Promise<unknown> {
    return Promise.all([this.down(keys), this.up(keys)]);
  }

  down(keys: string[]): Promise<unknown> {
    return Promise.all(
      keys.map((written) => {
        const key = this.physicalKey(written);
        if (!key) return this.cdp.send("Input.dispatchKeyEvent", { type: "keyDown", key: written, text: written });
        const command = IS_MAC && this.modifiers === META_BIT ? MAC_COMMANDS[key] : undefined;
        return this.keys.down(key, { commands: command ? [command] : undefined });
      }),
    );
  }

  up(keys: string[]): Promise<unknown> {
    return Promise.all(
      keys.toReversed().map((written) => {
        const key = this.physicalKey(written);
        return key ? this.keys.up(key) : this.cdp.send("Input.dispatchKeyEvent", { type: "keyUp", key: written });
      }),
    );
  }

  /** Types one character as its key would. */
  typeCharacter(character: string): Promise<unknown> {
    return character.length > 1 || character === "\t" ? this.insert(character) : this.press([character]);
  }

  /** Inserts text as an input method would: one input event, and no key events. */
  insert(text: string): Promise<unknown> {
    return this.cdp.send("Input.insertText", { text });
  }

  /** Under a modifier a letter or digit means its key, so that Shift+a is "A" and Control+A is Control+a. */
  private physicalKey(key: string): KeyInput | undefined {
    if (this.modifiers !== 0 && /^[a-z\d]$/i.test(key))
      return (/\d/.test(key) ? `Digit${key}` : `Key${key.toUpperCase()}`) as KeyInput;
    return Object.hasOwn(_keyDefinitions, key) ? (key as KeyInput) : undefined;
  }
}

function keyNamed(name: string): string {
  const key = [...name].length === 1 ? name : KEYS_BY_NAME.get(name.toLowerCase());
  if (key) return key;
  throw new OrielError(
    "usage",
    `there is no key ${quote(name, 40)}.${didYouMean(name, NAMED_KEYS)} To enter text, use \`oriel fill\`.`,
  );
}
