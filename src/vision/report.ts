// One HTML file that loads nothing, and runs no script but its own.

import type { Region, Score } from "./compare.ts";
import { sizeOf } from "./image.ts";
import { headlineOf, placeOf } from "./summary.ts";

export interface ReportPart {
  /** The viewport's width, where several were compared. */
  width?: number;
  score: Score;
  actual: Uint8Array;
  expected: Uint8Array;
  heatMap: Uint8Array;
}

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; margin: 0; color: #1b2130; background: #f3f5f8 }
header { display: flex; flex-wrap: wrap; gap: 4px 32px; align-items: baseline; padding: 14px 28px; background: #16202e; color: #e6ebf2 }
header p { margin: 0; overflow-wrap: anywhere }
header span { margin-right: 8px; color: #9aa8bb }
h1 { margin: 0; font-size: 18px }
section { padding: 18px 28px 28px }
h2 { margin: 0 0 14px; font-size: 15px; font-weight: 400; color: #4c5869 }
h2 b { margin-right: 4px; font-size: 30px; color: #1b2130 }
.causes { max-height: 292px; overflow: auto; margin-bottom: 16px; border: 1px solid #d9dee6; border-radius: 8px; background: #fff }
table { width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 6px 14px; text-align: left }
th { position: sticky; top: 0; background: #e9edf3 }
td { border-top: 1px solid #e9edf3; font-family: ui-monospace, monospace; overflow-wrap: anywhere }
td:is(:first-child, :nth-child(3)) { white-space: nowrap }
td:nth-child(n + 4) { min-width: 12ch }
td:nth-child(4) { color: #b3261e }
td:nth-child(5) { color: #146c2e }
i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 3px; outline: 1px solid #0003 }
.pictures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 520px), 1fr)); gap: 20px; align-items: start }
figure { margin: 0 }
figcaption { position: sticky; top: 0; z-index: 2; display: flex; gap: 14px; align-items: center; height: 36px; font-size: 13px; background: #f3f5f8 }
figcaption input { flex: 1; accent-color: #1d4ed8 }
.stage, .heat { position: relative; display: grid; align-items: start; outline: 1px solid #d9dee6 }
img { grid-area: 1 / 1 }
.actual { clip-path: inset(0 calc(100% - var(--split, 50%)) 0 0) }
.stage::after { content: ""; position: absolute; inset: 0 auto 0 var(--split, 50%); outline: 1px solid #1d4ed8 }
.region { position: absolute; outline: 1.5px solid #1d4ed8 }
.number { display: inline-block; min-width: 18px; font: 700 11px/18px system-ui, sans-serif; text-align: center; background: #1d4ed8; color: #fff }
.region .number { position: absolute; right: 100%; top: -1px }`;

const SCRIPT = `addEventListener("input", ({ target }) => target.closest("section").style.setProperty("--split", target.value + "%"))`;

const LEGEND = Object.entries({ plain: "#ff0000", faint: "#ffb000", ignored: "#c8dcf5" })
  .map(([name, colour]) => `<span>${swatch(colour)}${name}</span>`)
  .join(" ");

type Write = (text: string) => string;

export function writeReport(actualName: string, expectedName: string, parts: ReportPart[], mask: Write): string {
  const text: Write = (raw) => Bun.escapeHTML(mask(raw));
  const hash = new Bun.CryptoHasher("sha256").update(SCRIPT).digest("base64");
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>Oriel diff</title><style>${STYLE}</style>
<header><h1>Oriel diff</h1><p><span>Actual</span> ${text(actualName)}<p><span>Expected</span> ${text(expectedName)}</header>
<main>${parts.map((part) => section(part, text)).join("\n")}</main>
<script>${SCRIPT}</script></html>`;
}

function section({ width, score, actual, expected, heatMap }: ReportPart, text: Write): string {
  const widest = Math.max(sizeOf([actual]).width, sizeOf([expected]).width);
  const shared = sizeOf([heatMap]);
  const share = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(3)}%`;
  const image = (png: Uint8Array, name: string, of: number): string =>
    `<img class="${name}" alt="${name}" style="width:${share(sizeOf([png]).width, of)}" src="data:image/png;base64,${png.toBase64()}">`;
  const outlines = score.regions.map(({ x, y, width, height, causes }, index) =>
    x < shared.width && y < shared.height
      ? `<div class="region" style="left:${share(x, shared.width)};top:${share(y, shared.height)};width:${share(width, shared.width)};height:${share(height, shared.height)}">${causes.length > 0 ? numberOf(index) : ""}</div>`
      : "",
  );
  return `<section><h2>${width ? `${width} px: ` : ""}${text(headlineOf(score)).replace(/^\S+/, "<b>$&</b>")}</h2>
${score.causes.length > 0 ? tableOf(score, text) : ""}
<div class="pictures"><figure style="max-width:${widest}px">
<figcaption><b>Actual</b> <input type="range" aria-label="Share of the actual picture shown" step="0.1"> <b>Expected</b></figcaption>
<div class="stage">${image(expected, "expected", widest)}${image(actual, "actual", widest)}</div></figure>
<figure style="max-width:${shared.width}px"><figcaption><b>Heat map</b> ${LEGEND}</figcaption>
<div class="heat">${image(heatMap, "heatmap", shared.width)}${outlines.join("")}</div></figure></div></section>`;
}

function tableOf({ causes, regions }: Score, text: Write): string {
  const value = (written: string): string => (/^#[\da-f]{6}$/.test(written) ? swatch(written) : "") + text(written);
  const rows = causes.map((cause) => {
    const index = regions.findIndex((region) => region.causes.includes(cause));
    const place = `${numberOf(index)} ${placeOf(regions[index] as Region)}`;
    return `<tr><td>${place}<td>${text(cause.selector)}<td>${text(cause.property)}<td>${value(cause.actual)}<td>${value(cause.expected)}`;
  });
  return `<div class="causes" tabindex="0"><table><thead><tr><th>Region<th>Element<th>Property<th>Actual<th>Expected<tbody>${rows.join("\n")}</table></div>`;
}

function numberOf(region: number): string {
  return `<span class="number">${region + 1}</span>`;
}

function swatch(colour: string): string {
  return `<i style="background:${colour}"></i>`;
}
