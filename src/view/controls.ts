import { type Lines, TOKEN_START, tokensIn, writeToken } from "../protocol/markup.ts";

const DIALOG_EDGE = /^ *(?:end of )?(?:alert)?dialog\b(?::| "|$)/;

/** A view cut down to its controls. Headings and dialogs stay, as they tell twin controls apart. */
export function onlyControls({ lines, onScreen }: Lines): Lines {
  const kept: Lines = { lines: [], onScreen: "" };
  const keep = (line: string, index: number): void => {
    kept.lines.push(line);
    kept.onScreen += onScreen.charAt(index);
  };
  let heading: number | undefined;
  for (const [index, line] of lines.entries()) {
    const isHeading = /^ *#+ /.test(line);
    if (DIALOG_EDGE.test(line)) {
      keep(line, index);
    } else if (line.includes(TOKEN_START)) {
      if (heading !== undefined && !isHeading) keep(lines[heading] as string, heading);
      heading = undefined;
      const controls = tokensIn(line).map((token) => writeToken({ ...token, wraps: false }));
      keep(isHeading ? line : " ".repeat(line.search(/[^ ]/)) + controls.join(" "), index);
    } else if (isHeading) {
      heading = index;
    }
  }
  return kept;
}
