import { AsyncLocalStorage } from "node:async_hooks";
import { lstatSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { OrielError } from "../protocol/errors.ts";
import { configFolder, outputFolder, stateFolder } from "../protocol/paths.ts";
import { quote } from "../protocol/wording.ts";
import { workTreeOf } from "../protocol/work-tree.ts";
import type { Fence } from "./fence.ts";
import { isWindowAddress } from "./window-port.ts";

/** The files that a model may name: those of one project, and Oriel's output. */
export class FileBounds {
  constructor(private readonly project: string | undefined) {}

  checkPath(path: string): void {
    const cause = this.objectionTo(path);
    if (!cause) return;
    const places = [this.project, outputFolder()].filter(Boolean).join(" or ");
    throw new OrielError("forbidden", `${quote(path, 300)} ${cause}, so nothing was done. Use a path in ${places}.`);
  }

  /** Checks an address that leads to a file, and refuses the browser's own pages and Oriel's windows. */
  checkAddress(address: string): void {
    if (isWindowAddress(address))
      throw new OrielError(
        "forbidden",
        "a window is for the person, and out of a model's reach. Give them its address.",
      );
    if (/^(?:https?:|data:|blob:(?:https?:|null)|about:blank(?:[?#]|$))/.test(address)) return;
    const path = /^file:\/\/\/(?![^?#]*%(?:2f|00))/i.test(address) ? pathOf(address) : undefined;
    if (path === undefined) {
      throw new OrielError(
        "forbidden",
        `${quote(address, 200)} is out of a model's reach. Open an http: or https: address, or a file of the project.`,
      );
    }
    this.checkPath(path);
  }

  private objectionTo(path: string): string | undefined {
    const real = realPath(path);
    if (real === undefined) return "is a link that leads nowhere";
    const isIn = (folder: string): boolean => isInside(realPath(folder) ?? folder, real);
    if (isIn(outputFolder())) return undefined;
    if (!this.project || !isInside(this.project, real))
      return `${isInside(this.project ?? outputFolder(), path) ? "is a link to" : "is"} outside the project's folder`;
    if (isIn(stateFolder()) || isIn(configFolder())) return "is part of Oriel's own state";
    // Secrets (.env) live in hidden files, and so do hooks that run programs (.git, .mcp.json).
    // pnpm keeps every package in one.
    const inProject = relative(this.project, real).replace(/(?:^|\/)node_modules\/.*/s, "");
    return /(?:^|\/)\./.test(inProject) ? "is hidden, or in a hidden folder" : undefined;
  }
}

/** Desktop clients start their servers in / or the home folder, which are no project. */
export function projectAt(folder: string): string | undefined {
  const holdsHome = (path: string): boolean => isInside(path, realPath(homedir()) ?? homedir());
  const real = realPath(folder) ?? folder;
  return [workTreeOf(real), real].find((path) => path !== undefined && !holdsHome(path));
}

/** The project that a caller's new sessions belong to. All callers outside any project share the empty one. */
export function projectOf({ cwd, fence }: { cwd: string; fence?: Fence }): string {
  return (fence ? fence.project : projectAt(cwd)) ?? "";
}

export function isOwnProject(project: string | undefined, { project: own = "" }: Fence): boolean {
  return project === own || (!!project && !!own && isInside(own, project));
}

/** The bounds of the command that is running, so that an address is checked wherever a command resolves one. */
export const currentBounds = new AsyncLocalStorage<FileBounds | undefined>();

function pathOf(address: string): string | undefined {
  try {
    return fileURLToPath(address);
  } catch {
    return undefined;
  }
}

function isInside(folder: string, path: string): boolean {
  return !/^\.\.(?:\/|$)/.test(relative(folder, path));
}

/** Where a path really leads, even if its end is still to be made. Nothing for a broken link. */
function realPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    const parent = isLink(path) ? undefined : realPath(dirname(path));
    return parent && join(parent, basename(path));
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
