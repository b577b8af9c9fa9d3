import type { TextEdit } from '../../model/edit';
import { refuse } from '../fix';

/** Editors disagree on the order of edits that touch, so those become one. */
export function merged(edits: TextEdit[]): TextEdit[] {
  const result: TextEdit[] = [];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const last = result.at(-1);
    if (last && edit.start < last.end)
      refuse('Two of its changes overlap, as one use of the key is nested in another.');
    if (last?.end === edit.start)
      result[result.length - 1] = { start: last.start, end: edit.end, text: last.text + edit.text };
    else result.push(edit);
  }
  return result;
}
