import { readFileSync } from 'node:fs';
import { rulePage } from '../engine/catalogue';

/** A rule's page for use away from the other pages: its links become plain words. */
export function ruleMarkdown(id: string): string {
  const page = readFileSync(new URL(rulePage(id)), 'utf8');
  return page
    .replace(/^<!--.*-->\s+/gm, '')
    .replace(/ See \[[^\]]+\]\([^)]+\)\./g, '')
    .replace(/\[([^\]]+)\]\([^)]+\.md[^)]*\)/g, '$1');
}
