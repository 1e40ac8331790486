import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { APP_FILE, STACK_FILES } from '../src/cli/command';
import { readTree, scratch, spawnUmbrella } from './support/cli';
import { ROOT } from './support/needs';

const FOLDER = join(ROOT, 'examples');
const SOURCE_NAMES: readonly string[] = [APP_FILE, ...STACK_FILES];

/** The stack files and apps of an example, which may have several in folders of their own. */
const sourcesOf = (example: string): string[] =>
  readdirSync(join(FOLDER, example), { recursive: true, withFileTypes: true })
    .filter(({ name }) => SOURCE_NAMES.includes(name))
    .map(({ parentPath, name }) => join(parentPath, name));

const examples = readdirSync(FOLDER, { withFileTypes: true }).filter((entry) => entry.isDirectory());

test.each(examples.map(({ name }) => name))('examples/%s synthesizes with no error', (example) => {
  const sources = sourcesOf(example);
  expect(sources).not.toEqual([]);
  for (const source of sources) {
    const out = join(scratch(), 'out');
    const { status, stderr } = spawnUmbrella(['synth', source, '--out', out], { cwd: ROOT });
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringMatching(/^error/m) });
    expect(Object.values(readTree(out)).join('')).toMatch(/^kind: /m);
  }
});
