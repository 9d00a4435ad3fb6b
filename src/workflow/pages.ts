import { Tabs } from "../browser/tabs.ts";
import { type Command, DEFAULT_TIMEOUTS } from "../dispatch/command.ts";
import type { Registry } from "../dispatch/registry.ts";
import { OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";
import { replies } from "./assert.ts";
import type { Driver } from "./driver.ts";
import { methodName, pageCommands, readArguments } from "./methods.ts";
import { CommandError, Scope } from "./scope.ts";

export type WorkflowPage = Record<string, (...args: unknown[]) => Promise<Params>>;

interface ListedTab {
  tabId: string;
  label: string | null;
}

const POPUP_POLL_MS = 20;

/** A run's pages: one method for each command, sent to a named tab. */
export class Pages {
  /** The page of the latest command. Undefined is the active tab. */
  lastName?: string;
  private readonly byName = new Map<string | undefined, WorkflowPage>();
  private readonly made = new Map<string, Promise<unknown>>();
  private readonly popups = new Map<string, string>();
  private readonly seenTabs = new Set<string>();

  constructor(
    private readonly driver: Driver,
    private readonly registry: Registry,
    private readonly root: Scope,
  ) {}

  /** Starts the session, so that no step's time goes on it. */
  async start(signal: AbortSignal): Promise<void> {
    for (const { tabId } of await this.listTabs(signal)) this.seenTabs.add(tabId);
  }

  named(name?: string): WorkflowPage {
    return this.byName.getOrInsertComputed(name, () => {
      const names = pageCommands(this.registry).flatMap((command) => [command.name, ...(command.aliases ?? [])]);
      return Object.fromEntries(
        names.map((words) => [methodName(words), (...args: unknown[]) => this.invoke(name, words, args)]),
      );
    });
  }

  invoke(page: string | undefined, words: string, args: unknown[]): Promise<Params> {
    return this.inScope(async ({ signal, remaining }) => {
      const { command, params } = readArguments(this.registry, words, args);
      this.lastName = page;
      if (page !== undefined) await this.ensureTab(page, command, signal);
      const timeout = Math.ceil(Math.min(remaining, Number(params.timeout ?? Infinity)));
      const request = { tab: this.tabOf(page), ...params, ...(Number.isFinite(timeout) && { timeout }) };
      const { data } = await this.driver.send(command, request, signal);
      // A page whose tab was closed starts afresh.
      if (command.name === "close" || command.name === "tab close") this.made.clear();
      if (typeof data.tabId === "string" && (command.makesTab || command.name === "tab new"))
        this.seenTabs.add(data.tabId);
      replies.add(data);
      return data;
    });
  }

  popup(name: string): Promise<WorkflowPage> {
    return this.inScope(async ({ signal, remaining }) => {
      const endsAt = performance.now() + (Number.isFinite(remaining) ? remaining : DEFAULT_TIMEOUTS.action);
      while (performance.now() < endsAt) {
        const found = (await this.listTabs(signal)).find(({ tabId, label }) => !label && !this.seenTabs.has(tabId));
        if (found) {
          this.seenTabs.add(found.tabId);
          this.popups.set(name, found.tabId);
          return this.named(name);
        }
        await Bun.sleep(POPUP_POLL_MS);
      }
      throw new OrielError("no_such_tab", `no page opened a tab to be the popup ${name}.`);
    });
  }

  tabOf(name: string | undefined): string | undefined {
    return name === undefined ? undefined : (this.popups.get(name) ?? name);
  }

  private inScope<Value>(work: (scope: Scope) => Promise<Value>): Promise<Value> {
    const scope = Scope.current ?? this.root;
    const trace = new Error();
    return scope.start(() =>
      work(scope).catch((thrown: unknown) => {
        throw new CommandError(OrielError.from(thrown), trace);
      }),
    );
  }

  /** `open` makes its own tab. Any other first command on a page gets a blank one. */
  private async ensureTab(name: string, command: Command, signal: AbortSignal): Promise<void> {
    if (command.makesTab || this.popups.has(name) || !Tabs.isLabel(name)) {
      if (!this.made.has(name)) this.made.set(name, Promise.resolve());
      return;
    }
    const make = async (): Promise<void> => {
      if ((await this.listTabs(signal)).some(({ label }) => label === name)) return;
      await this.driver.send(this.registry.match(["open"]).command, { url: "about:blank", tab: name }, signal);
    };
    const making = this.made.get(name) ?? make();
    this.made.set(name, making);
    await making.catch((error: unknown) => {
      this.made.delete(name);
      throw error;
    });
  }

  private async listTabs(signal: AbortSignal): Promise<ListedTab[]> {
    const { data } = await this.driver.send(this.registry.match(["tab", "list"]).command, {}, signal);
    return data.tabs as ListedTab[];
  }
}
