const SAMPLES = { Latin: "a", Arabic: "ع", "Chinese and Japanese": "中", Korean: "한", emoji: "😀" };
/** No font has this code point, so it draws the box that stands for any missing glyph. */
const NEVER_A_GLYPH = "\u{10ffff}";

function draw(text: string): string {
  const context = new OffscreenCanvas(32, 32).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.font = "20px sans-serif";
  context.fillText(text, 2, 24);
  return context.getImageData(0, 0, 32, 32).data.join();
}

/** The kinds of writing for which this browser has no font. */
export function missingFonts(): string[] {
  const failures = [draw(NEVER_A_GLYPH), draw("")];
  return Object.entries(SAMPLES)
    .filter(([, sample]) => failures.includes(draw(sample)))
    .map(([name]) => name);
}
