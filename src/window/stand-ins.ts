import { mkdirSync } from "node:fs";
import { basename } from "node:path";
import type { CDPSessionEvents as Events, Protocol } from "puppeteer-core";
import type { CDPSession } from "../browser/cdp.ts";
import { outsideSwap } from "../browser/cdp.ts";
import { PageElement } from "../browser/element.ts";
import { chooserOf, type FileChooser, hasWindows } from "../browser/file-choosers.ts";
import type { Frame } from "../browser/frames.ts";
import { boxInViewport } from "../browser/geometry.ts";
import { loginFor, setLogin } from "../browser/network/headers.ts";
import { logOf } from "../browser/network/log.ts";
import { originOf } from "../browser/network/origins.ts";
import { settingsOf } from "../browser/network/settings.ts";
import { makeTemporaryFolder } from "../browser/process/spawn.ts";
import type { Tab } from "../browser/tab.ts";
import { setInputFiles } from "../browser/transfer.ts";
import type { Wish } from "../injected/person/messages.ts";
import { ignore, messageOf } from "../protocol/errors.ts";
import type { Answer, ChosenFile, Prompt } from "./messages.ts";
import { person, withPage } from "./person-script.ts";
import type { TabWindow } from "./window.ts";

const PERMISSIONS: Record<string, string> = {
  geolocation: "know your location",
  notifications: "show notifications",
  camera: "use your camera",
  microphone: "use your microphone",
};

/** Has the viewer draw what a hidden browser cannot: dialogs, lists, pickers, file choosers, logins and y/n questions. */
export class StandIns {
  private readonly released = new AbortController();
  private readonly undo: (() => unknown)[] = [];
  /** The person's y or n, by what was asked, so that nothing is asked twice. */
  private readonly decisions = new Map<string, Promise<boolean>>();
  private dialog = new AbortController();
  private document = new AbortController();

  constructor(
    private readonly tab: Tab,
    private readonly window: TabWindow,
  ) {
    const { cdp, dialogs, loading } = tab;
    dialogs.isAttended = true;
    chooserOf(tab).onOpened = (chooser) => void this.askFiles(chooser).catch(ignore);
    this.listen(cdp, "Page.javascriptDialogOpening", ({ url }) => this.askDialog(url));
    this.listen(cdp, "Page.javascriptDialogClosed", () => this.dialog.abort());
    this.listen(cdp, "Page.frameNavigated", ({ frame }) => {
      if (frame.parentId) return;
      this.document.abort();
      this.document = new AbortController();
    });
    this.listen(cdp, "Page.domContentEventFired", () => this.askLogin());
    this.listen(cdp, "Inspector.targetCrashed", () => window.publish());
    this.listen(cdp, "Security.certificateError", (event) => this.askCertificate(event));
    cdp.send("Security.enable").catch(ignore);
    // Unlike the call that replaces it, this one asks about each address.
    cdp.send("Security.setOverrideCertificateErrors", { override: true }).catch(ignore);
    this.undo.push(() => cdp.send("Security.disable"));
    if (loading.failure?.includes("ERR_CERT_")) outsideSwap(() => cdp.send("Page.reload")).catch(ignore);
    queueMicrotask(() => Promise.allSettled([this.askDialog(tab.url), this.askLogin()]));
  }

  /** A browser that has windows elsewhere would open its chooser there. */
  watch(cdp: CDPSession): void {
    if (!hasWindows(this.tab.session.launch)) return;
    cdp.send("Page.setInterceptFileChooserDialog", { enabled: true }).catch(ignore);
    this.undo.push(() => cdp.send("Page.setInterceptFileChooserDialog", { enabled: false }));
  }

  release(): Promise<unknown> {
    this.tab.dialogs.isAttended = false;
    chooserOf(this.tab).onOpened = undefined;
    this.released.abort();
    return Promise.allSettled(this.undo.map((step) => step()));
  }

  /** Answers what the page script has asked for. */
  async offer(wish: Wish, frame: Frame): Promise<void> {
    const { tab } = this;
    const { world } = frame;
    if (!world) return;
    if (wish.type === "permission") {
      await this.askPermission(wish.name, frame);
      await withPage(tab, (page) => page.callIn(world, person, "resumeAfterPermission", wish.name));
      return;
    }
    const box = await withPage(tab, async (page) =>
      boxInViewport(page, new PageElement(world, await page.callIn(world, person, "describeOpenControl"))),
    );
    const value = await this.ask({ ...wish.prompt, box }, this.document.signal);
    if (typeof value === "string") await withPage(tab, (page) => page.callIn(world, person, "choose", value));
  }

  private ask(prompt: Prompt, ...until: AbortSignal[]): Promise<Answer | undefined> {
    return this.window.prompts.ask(prompt, AbortSignal.any([this.released.signal, ...until]));
  }

  private decide(source: string, text: string): Promise<boolean> {
    const key = `${source} ${text}`;
    const decision =
      this.decisions.get(key) ?? this.ask({ kind: "confirm", source, text }).then((value) => typeof value === "string");
    this.decisions.set(key, decision);
    return decision;
  }

  private async askDialog(url: string): Promise<void> {
    const { dialogs } = this.tab;
    if (!dialogs.open) return;
    const { type, message, defaultPrompt = "" } = dialogs.open;
    const source = sourceOf(url);
    const text = type === "beforeunload" ? "Leave this page? Changes that you made may be lost." : message;
    this.dialog = new AbortController();
    const value = await this.ask(
      type === "prompt"
        ? { kind: "text", source, text, value: defaultPrompt }
        : { kind: type === "alert" ? "alert" : "confirm", source, text },
      this.dialog.signal,
    );
    if (value !== undefined) await dialogs.answer(value !== null, typeof value === "string" ? value : undefined);
  }

  private async askCertificate({
    eventId,
    errorType,
    requestURL,
  }: Protocol.Security.CertificateErrorEvent): Promise<void> {
    const text = `Its certificate is not trusted (${errorType}), so others could read what you send. Go on anyway?`;
    const action = (await this.decide(sourceOf(requestURL), text)) ? "continue" : "cancel";
    // A "no" is for this try only, so that a reload asks again.
    if (action === "cancel") this.decisions.delete(`${sourceOf(requestURL)} ${text}`);
    await this.tab.cdp.send("Security.handleCertificateError", { eventId, action });
  }

  /** The page has already been refused, so no request waits while the person types. */
  private async askLogin(): Promise<void> {
    const { tab } = this;
    const origin = originOf(tab.url);
    if (!origin || !asksForPassword(tab)) return;
    const text = loginFor(settingsOf(tab.session), origin) ? "That was refused. Try again." : "Sign in to this site.";
    const login = await this.ask({ kind: "login", source: origin, text }, this.document.signal);
    if (!login || typeof login === "string" || Array.isArray(login)) return;
    this.window.attendantOf(tab)?.secret.update(login.password, true);
    await setLogin(tab.session, origin, login);
    await outsideSwap(() => tab.cdp.send("Page.reload"));
  }

  private async askPermission(name: string, frame: Frame): Promise<void> {
    const origin = URL.parse(frame.url)?.origin;
    if (!Object.hasOwn(PERMISSIONS, name) || !origin?.startsWith("http")) return;
    const isAllowed = await this.decide(sourceOf(frame.url), `Let this site ${PERMISSIONS[name]}?`);
    if (this.released.signal.aborted) return;
    const { browser, contextId } = this.tab.session;
    await browser.connection
      .send("Browser.setPermission", {
        permission: { name },
        setting: isAllowed ? "granted" : "denied",
        origin: URL.parse(this.tab.url)?.origin,
        embeddedOrigin: origin,
        browserContextId: contextId,
      })
      .catch(ignore);
  }

  private async askFiles({ cdp, backendNodeId, isMultiple: multiple }: FileChooser): Promise<void> {
    const { attributes = [] } = (await cdp.send("DOM.describeNode", { backendNodeId })).node;
    const accept = attributes.find((_, index) => index % 2 === 1 && attributes[index - 1] === "accept") ?? "";
    const source = sourceOf(this.tab.url);
    const chosen = await this.ask({ kind: "files", source, multiple, accept }, this.document.signal);
    if (!Array.isArray(chosen)) return;
    try {
      await setInputFiles(this.tab.session, { cdp, backendNodeId }, await store(chosen));
    } catch (error) {
      this.window.tell({ type: "notice", text: `The page did not get the file: ${messageOf(error)}` });
    }
  }

  private listen<Name extends keyof Events>(
    cdp: CDPSession,
    name: Name,
    handle: (event: Events[Name]) => unknown,
  ): void {
    const listener = (event: unknown): void => void Promise.try(handle, event as Events[Name]).catch(ignore);
    cdp.on(name, listener);
    this.undo.push(() => cdp.off(name, listener));
  }
}

/** With no password to try, Chrome fails the load. With a wrong one, it shows the server's refusal. */
function asksForPassword({ id, loading, session }: Tab): boolean {
  if (loading.status !== 401) return loading.failure?.includes("ERR_INVALID_AUTH_CREDENTIALS") === true;
  const refusal = [...logOf(session).exchanges].findLast(({ tabId, answer }) => tabId === id && answer?.status === 401);
  return Object.entries(refusal?.answer?.headers ?? {}).some(
    ([name, value]) => /^www-authenticate$/i.test(name) && /\b(?:basic|digest)\b/i.test(value),
  );
}

function sourceOf(url: string): string {
  return URL.parse(url)?.host || "This page";
}

/** The viewer may be on another machine, so it sends the bytes. The page reads them later, so they stay on disk. */
function store(files: ChosenFile[]): Promise<string[]> {
  const root = makeTemporaryFolder("chosen");
  return Promise.all(
    files.map(async ({ name, base64 }, index) => {
      mkdirSync(`${root}/${index}`, { mode: 0o700 });
      const path = `${root}/${index}/${basename(name).replace(/^\.{0,2}$/, "file")}`;
      await Bun.write(path, Buffer.from(base64, "base64"));
      return path;
    }),
  );
}
