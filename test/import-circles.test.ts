import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ROOT } from './support/needs';

interface Import {
  readonly file: string;
  readonly typesOnly: boolean;
}

const SOURCE = join(ROOT, 'src');
const IMPORT = /^(?:import|export)( type)?\s[^;']*?'(\.[^']*)';|\brequire\('(\.[^']*)'\)/gm;

function importsOf(file: string): Import[] {
  return [...readFileSync(file, 'utf8').matchAll(IMPORT)].flatMap(([, type, imported, required]) => {
    const base = join(dirname(file), imported ?? required!);
    const found = [`${base}.ts`, join(base, 'index.ts')].find((path) => existsSync(path));
    return found ? { file: found, typesOnly: type !== undefined } : [];
  });
}

/** Types may refer to each other, so a circle counts only if code is imported somewhere along it. */
function circlesIn(graph: ReadonlyMap<string, readonly Import[]>): string[][] {
  const wayBack = (from: string, to: string): string[] | undefined => {
    const ways = new Map([[from, [from]]]);
    for (const [at, way] of ways) {
      if (at === to) return way;
      for (const { file } of graph.get(at) ?? []) if (!ways.has(file)) ways.set(file, [...way, file]);
    }
    return undefined;
  };
  return [...graph].flatMap(([start, imports]) =>
    imports.flatMap(({ file, typesOnly }) => {
      const way = typesOnly ? undefined : wayBack(file, start);
      return way ? [[start, ...way]] : [];
    }),
  );
}

test('a circle is found, also where a type closes it', () => {
  const graph = new Map([
    ['a', [{ file: 'b', typesOnly: false }]],
    ['b', [{ file: 'a', typesOnly: true }]],
  ]);
  expect(circlesIn(graph)).toEqual([['a', 'b', 'a']]);
});

test('the imports of src run in no circle', () => {
  const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const graph = new Map(files.map((name) => [join(SOURCE, name), importsOf(join(SOURCE, name))]));
  expect(graph.get(join(SOURCE, 'synth/formats.ts'))).toContainEqual({
    file: join(SOURCE, 'synth/helm/index.ts'),
    typesOnly: false,
  });
  expect(circlesIn(graph).map((circle) => circle.map((file) => relative(SOURCE, file)).join(' > '))).toEqual([]);
});
