/** Every control character but the tab and the line feed. */
const CONTROL = /[^\P{Cc}\t\n]/gu;

/**
 * Text that cannot drive a terminal. Pipes get the same, since most end at one. Each character is judged alone, so a
 * sequence that is split between two chunks is as harmless as a whole one.
 */
export function printable(text: string): string {
  return text.replace(CONTROL, (character) => (character === '\r' ? '' : escaped(character)));
}

export function print(text: string): void {
  process.stdout.write(printable(text));
}

/** A line on standard error. */
export function note(text: string, written?: () => void): void {
  process.stderr.write(`${printable(text)}\n`, written);
}

/** The escapes that `print` writes are JSON's own, so the value is exact. */
export function printJson(value: unknown, { oneLine = false } = {}): void {
  print(`${JSON.stringify(value, undefined, oneLine ? undefined : 2)}\n`);
}

/** Rows with their columns lined up, each on one line whatever its cells hold. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const lineOf = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column])).join('  ');
  print(cells.map((row) => `${lineOf(row).trimEnd()}\n`).join(''));
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
