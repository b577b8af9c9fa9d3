// Retakes docs/images from the in-editor test, in both themes. The walkthrough shows them too.
import { execSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PICTURES = ['findings', 'snippet', 'hover', 'report', 'fixes'];
const THEMES = { '': 'Dark Modern', '-light': 'Light Modern' };

mkdirSync('docs/images', { recursive: true });
for (const [suffix, theme] of Object.entries(THEMES)) {
  const folder = mkdtempSync(join(tmpdir(), 'keyheat-screenshots-'));
  const env = { ...process.env, KEYHEAT_THEME: theme, KEYHEAT_SCREENSHOTS: folder };
  execSync('npm run test:editor -- first-minutes', { env, stdio: 'inherit' });
  for (const name of PICTURES) copyFileSync(join(folder, `${name}.png`), `docs/images/${name}${suffix}.png`);
  console.log(`Every step in ${theme} is in ${folder}`);
}
