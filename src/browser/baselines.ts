import { existsSync, readFileSync, statSync } from "node:fs";
import { extname } from "node:path";
import { currentBounds } from "../policy/files.ts";
import { OrielError } from "../protocol/errors.ts";
import { badImage, checkPng } from "../vision/image.ts";

const MOST_MEGABYTES = 512;

export interface Baseline {
  path: string;
  png: Uint8Array;
}

export function readBaseline(path: string): Baseline {
  const name = `the baseline ${path}`;
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (!stats?.isFile()) throw badImage(name, stats ? "is not a file" : "does not exist");
  if (stats.size > MOST_MEGABYTES * 2 ** 20)
    throw new OrielError(
      "too_large",
      `${name} is over ${MOST_MEGABYTES} MB. Compare a part of the page with -s TARGET.`,
    );
  return { path, png: checkPng(readFileSync(path), name) };
}

/** "home.png" at 375 px is "home-375.png". */
function pathAtWidth(path: string, width: number): string {
  const extension = extname(path);
  return `${path.slice(0, path.length - extension.length)}-${width}${extension}`;
}

/** Each width's file. A single width keeps the path as it is written. */
export function pathsAtWidths(path: string, widths: number[] | undefined): string[] {
  if (!widths || widths.length === 1) return [path];
  const paths = widths.map((width) => pathAtWidth(path, width));
  for (const each of paths) currentBounds.getStore()?.checkPath(each);
  return paths;
}

/** Refuses an output that is a baseline, also under another name. */
export function protectBaselines(baselines: Baseline[], outputs: string[]): void {
  const identity = (path: string): string | undefined => {
    const stats = existsSync(path) ? statSync(path, { bigint: true }) : undefined;
    return stats && `${stats.dev} ${stats.ino}`;
  };
  const kept = new Set(baselines.map(({ path }) => identity(path)));
  const clash = outputs.find((output) => identity(output) !== undefined && kept.has(identity(output)));
  if (clash)
    throw new OrielError("usage", `writing ${clash} would replace the baseline. Choose another path, or add --force.`);
}
