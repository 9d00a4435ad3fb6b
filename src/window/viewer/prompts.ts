import type { Box } from "../../protocol/markup.ts";
import type { Answer, Prompt } from "../messages.ts";
import { button, isEnter, make } from "./dom.ts";

type Reply = (answer: Answer) => void;
type Of<Kind> = Extract<Prompt, { kind: Kind }>;

const LARGEST_UPLOAD_MIB = 100;
const MOST_ROWS = 14;
const EDGE = 8;
/** A question may appear while the person is typing, and a key that was meant for the page must not answer it. */
const DEAF_MS = 400;

/** Draws a prompt into the overlay, and calls `reply` once. */
export function drawPrompt(overlay: HTMLElement, prompt: Prompt, zoom: number, reply: Reply): void {
  const backdrop = make("div", { className: "backdrop" });
  backdrop.onkeydown = ({ key }) => void (key === "Escape" && reply(null));
  overlay.append(backdrop);
  if (prompt.kind === "select" || prompt.kind === "picker") {
    backdrop.onmousedown = ({ target }) => void (target === backdrop && reply(null));
    const popover = make("div", { className: "popover" });
    backdrop.append(popover);
    const { x, y, width, height } = prompt.box;
    const anchor = { x: x * zoom, y: y * zoom, width: width * zoom, height: height * zoom };
    popover.style.minWidth = `${Math.min(anchor.width, overlay.clientWidth - 2 * EDGE)}px`;
    const control = prompt.kind === "select" ? drawList(popover, prompt, reply) : drawPicker(popover, prompt, reply);
    place(popover, anchor, overlay);
    control.focus();
    if (control instanceof HTMLInputElement) tryTo(() => control.showPicker());
    return;
  }
  const card = make("div", { className: "card", role: "dialog", tabIndex: -1 }, make("h2", {}, prompt.source));
  backdrop.classList.add("dim");
  backdrop.onmousedown = (event) => void (event.target === backdrop && event.preventDefault());
  backdrop.append(card);
  if (prompt.kind === "files") drawFileChooser(card, prompt, reply);
  else if (prompt.kind === "login") drawLogin(card, prompt, reply);
  else drawQuestion(card, prompt, reply);
}

/** A browser opens a picker only just after a click. If it will not, the person has the control to click on. */
function tryTo(open: () => void): void {
  if (navigator.userActivation.isActive) void Promise.try(open).catch(() => undefined);
}

function place(popover: HTMLElement, anchor: Box, { clientWidth, clientHeight }: HTMLElement): void {
  const { offsetWidth, offsetHeight } = popover;
  const below = anchor.y + anchor.height + 2;
  const top = below + offsetHeight <= clientHeight - EDGE ? below : anchor.y - offsetHeight - 2;
  popover.style.top = `${Math.max(EDGE, Math.min(top, clientHeight - offsetHeight - EDGE))}px`;
  popover.style.left = `${Math.max(EDGE, Math.min(anchor.x, clientWidth - offsetWidth - EDGE))}px`;
}

/** A list box, which brings arrow keys, typing ahead and scrolling with it. */
function drawList(popover: HTMLElement, { choices, selected }: Of<"select">, reply: Reply): HTMLElement {
  const list = make("select", { ariaLabel: "Choices", size: 2 });
  let parent: HTMLElement = list;
  for (const [index, { label, group, isDisabled }] of choices.entries()) {
    if (group !== (choices[index - 1]?.group ?? ""))
      parent = group ? list.appendChild(make("optgroup", { label: group })) : list;
    parent.append(make("option", { value: String(index), disabled: isDisabled }, label || "\u00a0"));
  }
  list.size = Math.max(2, Math.min(list.querySelectorAll("*").length, MOST_ROWS));
  popover.append(list);
  list.selectedIndex = selected;
  list.onclick = ({ target }) => void (target instanceof HTMLOptionElement && !target.disabled && reply(target.value));
  list.onkeydown = (event) => {
    if (!isEnter(event) && event.key !== "Tab") return;
    event.preventDefault();
    reply(list.value || null);
  };
  return list;
}

function drawPicker(popover: HTMLElement, { attributes }: Of<"picker">, reply: Reply): HTMLElement {
  const field = make("input", { ariaLabel: "Value" });
  for (const [name, value] of Object.entries(attributes)) field.setAttribute(name, value);
  const finish = (): void => void (field.reportValidity() && reply(field.value));
  let isTyping = false;
  field.onkeydown = (event) => {
    isTyping = true;
    if (!isEnter(event)) return;
    event.preventDefault();
    finish();
  };
  // One click in a calendar is the whole answer. A time or a typed date changes part by part.
  field.onchange = () => void (!isTyping && !field.type.includes("time") && finish());
  popover.classList.add("row");
  popover.append(field, button("Set", finish, { isPrimary: true }));
  return field;
}

function drawQuestion(card: HTMLElement, prompt: Of<"alert" | "confirm" | "text">, reply: Reply): void {
  const field = prompt.kind === "text" ? make("input", { value: prompt.value, ariaLabel: "Answer" }) : undefined;
  const [yes, no] = [(): void => reply(field?.value ?? ""), (): void => reply(null)];
  const isYesOrNo = prompt.kind === "confirm";
  const shownAt = performance.now();
  const controls = make(
    "div",
    { className: "controls" },
    prompt.kind !== "alert" && button(isYesOrNo ? "No" : "Cancel", no, { key: isYesOrNo ? "n" : "" }),
    button(isYesOrNo ? "Yes" : "OK", yes, { key: isYesOrNo ? "y" : "", isPrimary: true }),
  );
  card.append(make("p", { dir: "auto" }, prompt.text), ...(field ? [field] : []), controls);
  card.onkeydown = (event) => {
    const keys: Record<string, () => void> = isYesOrNo ? { y: yes, n: no } : isEnter(event) ? { enter: yes } : {};
    const answer = keys[event.key.toLowerCase()];
    if (!answer || (!isYesOrNo && event.target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    if (!isYesOrNo || performance.now() - shownAt > DEAF_MS) answer();
  };
  (field ?? card).focus();
  field?.select();
}

function drawLogin(card: HTMLElement, { text }: Of<"login">, reply: Reply): void {
  const name = make("input", { placeholder: "User name", ariaLabel: "User name", spellcheck: false });
  const password = make("input", { type: "password", placeholder: "Password", ariaLabel: "Password" });
  const finish = (): void => reply({ username: name.value, password: password.value });
  name.onkeydown = (event) => void (isEnter(event) && password.focus());
  password.onkeydown = (event) => void (isEnter(event) && finish());
  const buttons = [button("Cancel", () => reply(null)), button("Sign in", finish, { isPrimary: true })];
  card.append(make("p", {}, text), name, password, make("div", { className: "controls" }, ...buttons));
  name.focus();
}

function drawFileChooser(card: HTMLElement, { multiple, accept }: Of<"files">, reply: Reply): void {
  const field = make("input", { type: "file", multiple, accept, hidden: true });
  const words = make("p", {}, `The page asks for ${multiple ? "files" : "a file"}. Choose, or drop one here.`);
  const take = async (files: File[]): Promise<void> => {
    if (files.reduce((bytes, { size }) => bytes + size, 0) > LARGEST_UPLOAD_MIB * 2 ** 20) {
      words.textContent = `That is more than ${LARGEST_UPLOAD_MIB} MiB. Ask the agent to use \`oriel upload\`.`;
      return;
    }
    const read = files.map(async (file) => ({ name: file.name, base64: (await file.bytes()).toBase64() }));
    await Promise.all(read).then(reply, () => words.replaceChildren("That cannot be read as a file. Choose another."));
  };
  field.onchange = () => take([...(field.files ?? [])]);
  field.oncancel = () => reply(null);
  card.ondrop = ({ dataTransfer }) => take([...(dataTransfer?.files ?? [])].slice(0, multiple ? undefined : 1));
  const choose = button("Choose…", () => field.click(), { isPrimary: true });
  const cancel = button("Cancel", () => reply(null));
  card.append(words, field, make("div", { className: "controls" }, cancel, choose));
  choose.focus();
  tryTo(() => field.click());
}
