// One HTML file that loads nothing, and runs no script but its own.

import type { Cause } from "./causes.ts";
import type { Score } from "./compare.ts";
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
body { font: 15px/1.5 system-ui, sans-serif; margin: 24px; color: #1b2130; background: #f6f7f9 }
table { border-collapse: collapse; margin-block: 16px; background: #fff }
th, td { border: 1px solid #d5d9e0; padding: 4px 10px; text-align: left; overflow-wrap: anywhere }
td { font-family: ui-monospace, monospace; font-size: 13px }
.controls { position: sticky; top: 0; z-index: 1; display: flex; gap: 12px; padding-block: 8px; background: #f6f7f9 }
.controls input { flex: 1 }
.stage { display: grid; align-items: start; outline: 1px solid #d5d9e0 }
.stage img { grid-area: 1 / 1 }
.actual { clip-path: inset(0 calc(100% - var(--split, 50%)) 0 0) }
figure { margin: 16px 0; position: relative }
figure img { display: block; width: 100% }
.region { position: absolute; outline: 2px solid #1d4ed8; color: #1d4ed8; font-weight: 700 }`;

const SCRIPT = `addEventListener("input", ({ target }) => target.closest("section").style.setProperty("--split", target.value + "%"))`;

type Write = (text: string) => string;

export function writeReport(actualName: string, expectedName: string, parts: ReportPart[], mask: Write): string {
  const text: Write = (raw) => Bun.escapeHTML(mask(raw));
  const hash = new Bun.CryptoHasher("sha256").update(SCRIPT).digest("base64");
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>Oriel diff</title><style>${STYLE}</style>
<main><h1>Oriel diff</h1><p>Actual: ${text(actualName)}<br>Expected: ${text(expectedName)}</p>
${parts.map((part) => section(part, text)).join("\n")}</main>
<script>${SCRIPT}</script></html>`;
}

function section({ width, score, actual, expected, heatMap }: ReportPart, text: Write): string {
  const widest = Math.max(sizeOf([actual]).width, sizeOf([expected]).width);
  const shared = sizeOf([heatMap]);
  const share = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(3)}%`;
  const image = (png: Uint8Array, name: string, of: number): string =>
    `<img class="${name}" alt="${name}" style="width:${share(sizeOf([png]).width, of)}" src="data:image/png;base64,${png.toBase64()}">`;
  const outlines = score.regions.map(({ x, y, width, height }, index) =>
    x < shared.width && y < shared.height
      ? `<div class="region" style="left:${share(x, shared.width)};top:${share(y, shared.height)};width:${share(width, shared.width)};height:${share(height, shared.height)}">${index + 1}</div>`
      : "",
  );
  const row = (cause: Cause): string => {
    const index = score.regions.findIndex(({ causes }) => causes.includes(cause));
    const region = score.regions[index];
    const cells = [
      `${index + 1}: ${region && placeOf(region)}`,
      cause.selector,
      cause.property,
      cause.actual,
      cause.expected,
    ];
    return `<tr>${cells.map((cell) => `<td>${text(cell)}`).join("")}`;
  };
  const table = `<table><thead><tr><th>Region<th>Element<th>Property<th>Actual<th>Expected<tbody>${score.causes.map(row).join("\n")}</table>`;
  return `<section><h2>${width ? `${width} px: ` : ""}${text(headlineOf(score))}</h2>
${score.causes.length > 0 ? table : ""}
<div style="max-width:${widest}px"><div class="controls">Actual <input type="range" aria-label="Share of the actual picture shown" step="0.1"> Expected</div>
<div class="stage">${image(expected, "expected", widest)}${image(actual, "actual", widest)}</div></div>
<h3>Heat map</h3><p>Red: a plain difference. Amber: a faint one. Blue: ignored.</p>
<figure style="max-width:${shared.width}px">${image(heatMap, "heatmap", shared.width)}${outlines.join("")}</figure></section>`;
}
