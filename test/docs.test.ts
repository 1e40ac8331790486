import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch, spawnUmbrella } from './support/cli';
import { ROOT } from './support/needs';

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const prose = (page: string) => read(page).replace(/^ *```[^]*?^ *```/gm, '');
const PAGES = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(['README.md', ...PAGES])('every link in %s leads somewhere', (page) => {
  const broken = [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the example of the constructs guide synthesizes', () => {
  const [, text] = /```ts\n([^]*?)```/.exec(read('docs/guides/constructs.md'))!;
  const { status, stdout } = spawnUmbrella(['synth', '--out', '-'], { cwd: scratch({ 'main.ts': text! }) });
  expect(status).toBe(0);
  expect(stdout).toContain('https://kbs-service.tenant-a.svc:8080');
});
