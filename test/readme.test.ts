import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readTree, scratch, spawnUmbrella, umbrella, writeTree } from './support/cli';
import { blocksOf, expectShown, followFileBlock } from './support/page';

const blocks = blocksOf('README.md');
const inLanguage = (wanted: string) => blocks.filter(({ language }) => language === wanted);
const WITHOUT_WARNING = { status: 0, stderr: expect.not.stringContaining('warning') };

test("the README's app gives the files that it shows, and its mistake the error", () => {
  const [[app], [files, error], cwd] = [inLanguage('ts'), inLanguage('text'), scratch()];
  followFileBlock(app!, cwd);
  expect(spawnUmbrella(['synth'], { cwd })).toMatchObject(WITHOUT_WARNING);
  expectShown(readdirSync(join(cwd, 'dist')).sort().join(' '), files!.text);
  const written = readTree(join(cwd, 'dist'));
  expect(written['70-policies.yaml']!.match(/(?<=^kind: ).*/gm)).toEqual(['AuthPolicy', 'RateLimitPolicy']);

  const [, mistake] = /`(.*)`/.exec(error!.lead)!;
  writeTree(cwd, { 'main.ts': app!.text.replace('window:', `${mistake}, window:`) });
  const { status, stderr } = spawnUmbrella(['synth'], { cwd });
  expect(status).toBe(1);
  expectShown(stderr, error!.text);
  expect(readTree(join(cwd, 'dist'))).toEqual(written);
});

test("the README's stack file synthesizes with no warning", async () => {
  const cwd = scratch({ 'umbrella.yaml': inLanguage('yaml')[0]!.text });
  const outcome = await umbrella(['synth', '--out', '-'], { cwd });
  expect(outcome).toMatchObject(WITHOUT_WARNING);
  expect(outcome.stdout).toContain('namespace: tenant-a');
});

test.each([
  ['401 200 429', '401 ... 429', true],
  ['a:\n  b c\n', 'a: b\nc', true],
  ['limit: 50', 'limit: 5', false],
  ['401 200 429', '429 ... 401', false],
  ['401 200 429', '401 429', false],
])('the output %j fits a page that shows %j: %s', (actual, shown, fits) => {
  const comparison = expect(() => expectShown(actual, shown));
  (fits ? comparison.not : comparison).toThrow();
});
