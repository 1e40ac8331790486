import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The manual's pages in a checkout or an installed package. */
export const pagesIn = (root: string) =>
  [
    ...readdirSync(root),
    ...readdirSync(join(root, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
  ].filter((name) => name.endsWith('.md'));

const prose = (file: string) => readFileSync(file, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');

/** As GitHub makes them. */
function anchorsOf(file: string) {
  const text = prose(file);
  const titles = [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
  const numbered = titles.map((title, index) => {
    const before = titles.slice(0, index).filter((other) => other === title).length;
    return before ? `${title}-${before}` : title;
  });
  return [...numbered, ...(text.match(/(?<=<a id=")[^"]+/g) ?? [])];
}

/** A page's links within the project, with their targets as paths from the root. */
export const linksOf = (root: string, page: string) =>
  [...prose(join(root, page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

export const brokenLinks = (root: string) =>
  pagesIn(root)
    .flatMap((page) => linksOf(root, page))
    .filter(
      ({ target, anchor }) =>
        !existsSync(join(root, target)) || (anchor && !anchorsOf(join(root, target)).includes(anchor)),
    );
