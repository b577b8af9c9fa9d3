import stringWidth from 'string-width';
import { colour } from './colour';

export interface Column {
  title: string;
  align?: 'right';
}

/** Lines of aligned cells, which must already be `safe`, and may be coloured. Columns with no titles get no heading. */
export function table(columns: Column[], rows: string[][], indent = ''): string[] {
  const heading = columns.some(({ title }) => title) ? [columns.map(({ title }) => colour.dim(title))] : [];
  const lines = [...heading, ...rows].map((row) =>
    columns.map((_, at) => ({ text: row[at] ?? '', width: stringWidth(row[at] ?? '') })),
  );
  const widths = columns.map((_, at) => lines.reduce((widest, cells) => Math.max(widest, cells[at].width), 0));
  return lines.map((cells) => {
    const padded = cells.map(({ text, width }, at) => {
      const padding = ' '.repeat(widths[at] - width);
      return columns[at].align === 'right' ? padding + text : text + padding;
    });
    return (indent + padded.join('  ')).trimEnd();
  });
}

/** A bar for a share from 0 to 1. */
export function bar(share: number, width = 20): string {
  const filled = Math.round(Math.min(1, Math.max(0, share)) * width);
  return '█'.repeat(filled) + colour.dim('░'.repeat(width - filled));
}
