import { z } from "zod";
import { messageOf, OrielError } from "../protocol/errors.ts";
import type { Params } from "../protocol/messages.ts";

export const MOST_ROWS = 100_000;
const LARGEST_FILE_MIB = 64;

const rowSchema = z.record(z.string(), z.unknown());
const rowsSchema = z.union([z.array(rowSchema), rowSchema.transform((row) => [row])]);

/** The sets of parameters in a JSON or CSV file. Its errors never quote a cell, which may be a secret. */
export async function readRows(path: string): Promise<Params[]> {
  const file = Bun.file(path);
  if (file.size > LARGEST_FILE_MIB * 2 ** 20)
    throw new OrielError("too_large", `${path} is over ${LARGEST_FILE_MIB} MiB. Split it.`);
  const text = await file.text();
  try {
    const rows = await parseRows(text, /\.json$/i.test(path));
    if (rows.length === 0) throw new Error("it has no rows");
    if (rows.length > MOST_ROWS) throw new Error(`it has more than ${MOST_ROWS} rows`);
    return rows;
  } catch (error) {
    throw new OrielError("bad_workflow", `cannot use ${path}: ${messageOf(error)}.`);
  }
}

export async function parseRows(saved: string, isJson: boolean): Promise<Params[]> {
  if (/[\ufffd\0]/.test(saved)) throw new Error('it is not UTF-8. In a spreadsheet, save it as "CSV UTF-8"');
  const text = saved.trimStart();
  return isJson || /^[[{]/.test(text) ? parseJson(text) : parseCsv(text);
}

function parseJson(text: string): Params[] {
  try {
    return rowsSchema.parse(JSON.parse(text, keepLongIntegers));
  } catch {
    throw new Error("it must be valid JSON: an object, or an array of objects");
  }
}

/** An order number of twenty digits would be rounded. */
function keepLongIntegers(_: string, value: unknown, context?: { source?: string }): unknown {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source : value;
}

async function parseCsv(text: string): Promise<Params[]> {
  const { parse } = await import("csv-parse/sync");
  // Where the comma is the decimal mark, spreadsheets write semicolons, and some a "sep=;" line first.
  const [announcement = "", announced] = /^sep=(.)[\r\n]+/i.exec(text) ?? [];
  const delimiter = announced ?? /^[^\r\n]*?([,;\t])/.exec(text)?.[1] ?? ",";
  const body = text.slice(announcement.length);
  let table: string[][];
  try {
    table = parse(body, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      // Spaces after the header's delimiters show that they are only layout.
      ltrim: /^.*/.exec(body)?.[0].includes(`${delimiter} `),
      relax_column_count: true,
      skip_records_with_empty_values: true,
    });
  } catch (error) {
    throw new Error(`a quotation mark is misplaced or unclosed by line ${(error as { lines: number }).lines}`);
  }
  const [header = [], ...records] = table;
  const names = header.map((name) => name.trim());
  const repeated = names.find((name, column) => name && names.indexOf(name) !== column);
  if (repeated) throw new Error(`two columns are called ${repeated}`);
  return records.map((cells, index) => {
    if (cells.some((cell, column) => cell && !names[column]))
      throw new Error(
        `row ${index + 1} has a value in a column with no name. The first line must name the columns, and text with commas needs quotes`,
      );
    return Object.fromEntries(cells.flatMap((cell, column) => (cell ? [[names[column], cell]] : [])));
  });
}
