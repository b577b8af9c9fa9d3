/** How many items one command asks for. */
export const PAGE_SIZE = 500;

/** The next cursor, and the items. */
export type Page<T> = [string, T[]];

/** A page may be empty, and may repeat items of an earlier one. */
export async function forEachItem<T>(read: (cursor: string) => Promise<Page<T>>, visit: (item: T) => unknown): Promise<void> {
  let cursor = '0';
  do {
    const [next, items] = await read(cursor);
    await Promise.all(items.map((item) => visit(item)));
    cursor = next;
  } while (cursor !== '0');
}

export function pairs<T>(items: T[]): [T, T][] {
  return Array.from({ length: items.length / 2 }, (_, index) => items.slice(index * 2, index * 2 + 2) as [T, T]);
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
