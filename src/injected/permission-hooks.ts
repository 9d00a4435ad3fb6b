// Runs in the page's own world while a person holds the tab. A hidden browser refuses permissions without asking, and
// has no event for it, so these calls wait until the person has answered.

import { PERMISSION_EVENTS } from "./person/messages.ts";

const undo: (() => void)[] = [];

async function ask(name: string): Promise<void> {
  const status = await navigator.permissions.query({ name: name as PermissionName }).catch(() => undefined);
  if (status?.state === "granted") return;
  await new Promise((resolve) => {
    for (const type of [`${PERMISSION_EVENTS.answered}-${name}`, PERMISSION_EVENTS.left])
      addEventListener(type, resolve, { once: true });
    dispatchEvent(new CustomEvent(PERMISSION_EVENTS.asked, { detail: name }));
  });
}

function hook(owner: object | undefined, key: string, needs: (first: MediaStreamConstraints) => string[]): void {
  const original = owner && Reflect.get(owner, key);
  if (!owner || !original) return;
  const hooked = new Proxy(original, {
    apply: (_, self, args) => Promise.all(needs(args[0]).map(ask)).then(() => Reflect.apply(original, self, args)),
  });
  Reflect.set(owner, key, hooked);
  undo.push(() => Reflect.get(owner, key) === hooked && Reflect.set(owner, key, original));
}

hook(globalThis.Geolocation?.prototype, "getCurrentPosition", () => ["geolocation"]);
hook(globalThis.Notification, "requestPermission", () => ["notifications"]);
hook(globalThis.MediaDevices?.prototype, "getUserMedia", (wanted) =>
  [wanted?.video ? "camera" : [], wanted?.audio ? "microphone" : []].flat(),
);

addEventListener(
  PERMISSION_EVENTS.left,
  () => {
    for (const step of undo) step();
  },
  { once: true },
);
