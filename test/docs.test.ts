import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { files } from '../package.json';
import { scratch, spawnUmbrella } from './support/cli';
import { brokenLinks, linksOf, pagesIn } from './support/markdown';
import { ROOT } from './support/needs';

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const PAGES = pagesIn(ROOT);

test('every link leads somewhere', () => {
  expect(brokenLinks(ROOT)).toEqual([]);
});

test('every link leads to something that the package ships', () => {
  const shipped = [...files, 'README.md', 'LICENSE', 'package.json'];
  const links = PAGES.flatMap((page) => linksOf(ROOT, page));
  expect(links.filter(({ target }) => !shipped.includes(target.split('/')[0]!))).toEqual([]);
});

test('the index leads to every page', () => {
  const listed = linksOf(ROOT, 'docs/README.md').map(({ target }) => target);
  const pages = PAGES.filter((page) => !/^(docs\/)?README|^docs\/reference\/api\/.*\//.test(page));
  expect(pages.filter((page) => !listed.includes(page))).toEqual([]);
});

test('the hand-written pages stay within 39,000 words', () => {
  const texts = PAGES.filter((page) => !page.startsWith('docs/reference/api/')).map(read);
  const written = texts.filter((text) => !/^<!-- Generated /m.test(text));
  expect(written.join(' ').split(/\s+/).length).toBeLessThanOrEqual(39_000);
});

test('every page that the code names exists', () => {
  const sources = ['src', 'examples', 'bench'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.(ts|yaml)$/.test(name))
      .map((name) => read(join(folder, name))),
  );
  const named = sources.join().match(/(?<![\w/])docs\/[\w./-]+\.md/g)!;
  expect(named.filter((page) => !existsSync(join(ROOT, page)))).toEqual([]);
});

test('the example of the constructs guide synthesizes', () => {
  const [, text] = /```ts\n([^]*?)```/.exec(read('docs/guides/constructs.md'))!;
  const { status, stdout } = spawnUmbrella(['synth', '--out', '-'], { cwd: scratch({ 'main.ts': text! }) });
  expect(status).toBe(0);
  expect(stdout).toContain('https://kbs-service.tenant-a.svc:8080');
});
