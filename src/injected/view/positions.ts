/** Spans wider than this are a way to say "all columns". */
const MOST_SKIPPED_COLUMNS = 30;

interface Section {
  row?: Element;
  rowIndex: number;
  /** The first column that the row's next cell may take, and the one after its last cell's first. */
  free: number;
  told: number;
  /** For each column, the first row that no cell from above reaches into. */
  coveredUntil: number[];
}

/** Follows cells that span rows or columns through one walk, so that each value stays under its heading. */
export class Columns {
  private readonly sections = new Map<Element | null, Section>();

  /** How many columns before this cell are taken by the spans of other cells. */
  skippedBefore(element: Element): number {
    const cell = element as HTMLTableCellElement;
    const { rowSpan = 1, colSpan = 1 } = cell;
    const isPlain = rowSpan === 1 && colSpan === 1;
    if (isPlain && this.sections.size === 0) return 0;
    const row = cell.parentElement;
    if (!row) return 0;
    let section = this.sections.get(row.parentElement);
    if (!section) {
      if (isPlain) return 0;
      section = { row, rowIndex: 0, free: cell.cellIndex, told: cell.cellIndex, coveredUntil: [] };
      this.sections.set(row.parentElement, section);
    }
    if (section.row !== row) Object.assign(section, { row, rowIndex: section.rowIndex + 1, free: 0, told: 0 });
    let column = section.free;
    while ((section.coveredUntil[column] ?? 0) > section.rowIndex) column++;
    const skipped = column - section.told;
    for (let offset = 0; offset < colSpan; offset++)
      section.coveredUntil[column + offset] = section.rowIndex + (rowSpan || Number.POSITIVE_INFINITY);
    section.free = column + colSpan;
    section.told = column + 1;
    return Math.min(skipped, MOST_SKIPPED_COLUMNS);
  }
}

/** Counts the items of numbered lists through one walk. */
export class Numbering {
  private readonly last = new Map<Element, number>();

  /** The number that an item shows, if it shows one. */
  numberOf(item: Element): number | undefined {
    const list = item.parentElement as HTMLOListElement | null;
    if (list?.localName !== "ol") return undefined;
    const { display, listStyleType } = getComputedStyle(item);
    if (display !== "list-item" || listStyleType !== "decimal") return undefined;
    const step = list.reversed ? -1 : 1;
    const first = list.reversed && !list.hasAttribute("start") ? list.childElementCount : list.start;
    // A walk of one item alone has not met those before it.
    const previous = this.last.get(list) ?? first + step * ([...list.children].indexOf(item) - 1);
    const number = item.hasAttribute("value") ? (item as HTMLLIElement).value : previous + step;
    this.last.set(list, number);
    return number;
  }
}
