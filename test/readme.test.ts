import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, spawnUmbrella } from './support/cli';
import { ROOT } from './support/needs';

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');

test.each([
  ['yaml', 'umbrella.yaml'],
  ['ts', 'main.ts'],
])("the README's %s example synthesizes with no warning", (language, file) => {
  const [, text] = new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``).exec(read('README.md'))!;
  const { status, stdout, stderr } = spawnUmbrella(['synth', '--out', '-'], { cwd: scratch({ [file]: text! }) });
  expect({ status, warned: stderr.includes('warning') }).toEqual({ status: 0, warned: false });
  expect(stdout).toContain('namespace: tenant-a');
});
