// Key globs have one wildcard, the star. Brackets, braces and question marks are ordinary characters in keys.

/** Whether a name fits a glob. Linear in the name, which is foreign text. */
export function globMatches(glob: string, name: string): boolean {
  return piecesMatch(glob.split('*'), name);
}

/** `pieces` is a glob split at its stars. */
export function piecesMatch(pieces: readonly string[], name: string): boolean {
  if (pieces.length === 1) return name === pieces[0];
  const last = pieces[pieces.length - 1];
  if (!name.startsWith(pieces[0]) || !name.endsWith(last)) return false;
  let at = pieces[0].length;
  for (let index = 1; index < pieces.length - 1; index++) {
    const found = name.indexOf(pieces[index], at);
    if (found < 0) return false;
    at = found + pieces[index].length;
  }
  return at <= name.length - last.length;
}

/** Whether some name fits both. */
export function globsOverlap(a: string, b: string): boolean {
  if (!a.includes('*')) return globMatches(b, a);
  if (!b.includes('*')) return globMatches(a, b);
  const [headA, headB] = [a, b].map((glob) => glob.slice(0, glob.indexOf('*')));
  const [tailA, tailB] = [a, b].map((glob) => glob.slice(glob.lastIndexOf('*') + 1));
  return (headA.startsWith(headB) || headB.startsWith(headA)) && (tailA.endsWith(tailB) || tailB.endsWith(tailA));
}
