import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { parse } from 'jsonc-parser';
import { isLeftOut } from '../workspace/listing';
import { ancestorsOf, folderOf, normalise } from '../workspace/paths';
import { exists, readText } from '../workspace/read';

/** The folder to analyse for a path. It is the whole repository, so that findings do not depend on the paths asked for. */
export function projectRoot(path: string): string {
  const start = statSync(path).isDirectory() ? normalise(path) : folderOf(normalise(path));
  const home = normalise(homedir());
  const folders = [start, ...ancestorsOf(start)].filter((folder) => (folder === start || folder !== home) && !isLeftOut(folder, start));
  const having = (...names: string[]): string[] => folders.filter((folder) => names.some((name) => exists(`${folder}/${name}`)));
  const declared = having('keyheat.json').find((folder) => (parse(readText(`${folder}/keyheat.json`)) as { root?: unknown } | undefined)?.root === true);
  return declared ?? having('.git')[0] ?? having('package.json', 'keyheat.json', 'tsconfig.json').at(-1) ?? start;
}
