// Runs in the page's own world while a person holds the tab. A hidden browser refuses permissions without asking, and
// has no event for it, so those calls wait until the person has answered. It also has a clipboard of its own.

import { HOOK_EVENTS } from "./person/messages.ts";

const undo: (() => void)[] = [];

async function ask(name: string): Promise<void> {
  const status = await navigator.permissions.query({ name: name as PermissionName }).catch(() => undefined);
  if (status?.state === "granted") return;
  await new Promise((resolve) => {
    for (const type of [`${HOOK_EVENTS.answered}-${name}`, HOOK_EVENTS.left])
      addEventListener(type, resolve, { once: true });
    dispatchEvent(new CustomEvent(HOOK_EVENTS.asked, { detail: name }));
  });
}

/** Puts `around` in place of a method until the person leaves. */
function hook(
  owner: object | undefined,
  key: string,
  around: (call: () => Promise<unknown>, first: never) => unknown,
): void {
  const original = owner && Reflect.get(owner, key);
  if (!owner || !original) return;
  const hooked = new Proxy(original, {
    apply: (_, self, args) => around(() => Reflect.apply(original, self, args), args[0] as never),
  });
  Reflect.set(owner, key, hooked);
  undo.push(() => Reflect.get(owner, key) === hooked && Reflect.set(owner, key, original));
}

hook(globalThis.Geolocation?.prototype, "getCurrentPosition", (call) => void ask("geolocation").then(call));
hook(globalThis.Notification, "requestPermission", (call) => ask("notifications").then(call));
hook(globalThis.MediaDevices?.prototype, "getUserMedia", (call, wanted?: MediaStreamConstraints) =>
  Promise.all([wanted?.video && ask("camera"), wanted?.audio && ask("microphone")]).then(call),
);
hook(globalThis.Clipboard?.prototype, "writeText", async (call, text: string) => {
  await call();
  dispatchEvent(new CustomEvent(HOOK_EVENTS.copied, { detail: String(text) }));
});

addEventListener(
  HOOK_EVENTS.left,
  () => {
    for (const step of undo) step();
  },
  { once: true },
);
