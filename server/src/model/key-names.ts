// What a key's name says of its purpose.

/** Whether one of the words of a glob fits. `importLock:*` has the words `import` and `lock`. */
export function hasWord(glob: string, word: RegExp): boolean {
  const spaced = glob.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return spaced.split(/[^a-z]+/).some((each) => word.test(each));
}

export function isLockName(glob: string): boolean {
  return hasWord(glob, /^(?:(?:red)?locks?|mutex|semaphore)$/);
}
