/** Checks, writers and cluster commands learn of a component from its traits, so that adding one changes none of them. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECTIONS } from '../src/components/registry';
import { ROOT } from './support/needs';

/**
 * Code about one upstream API has to name it, since it also reads objects that no component of the stack serves: a
 * check, and the model of what policies do. The code that runs these does not.
 */
const KNOWS_APIS = /^src\/checks\/(rules\/|lib\/|effective\/|cel\/(places|typing\/dialects)\.ts)/;

/** Each section of the stack file, also as `dns-operator` is spelt, and the API groups that the components serve. */
const NAMES = new RegExp(
  [...SECTIONS.map(({ path }) => path[0]!.replace(/[A-Z]/g, '-?$&')), 'kuadrant\\.io', 'confidentialcontainers'].join(
    '|',
  ),
  'i',
);

/** `uninstall` treats DNS records apart, since deleting one reaches outside the cluster, and no trait says so. */
const EXCEPTION = /^export const DNS_RECORD =/;

const isComment = (line: string) => /^\s*(\/\/|\/?\*)/.test(line);

test('the pattern finds a component however it is spelt', () => {
  const spellings = ["'kuadrant-operator'", 'options.mcpGateway', 'isAuthorino', "'trustee.tenants'", 'kuadrant.io/v1'];
  expect(spellings.filter((text) => !NAMES.test(text))).toEqual([]);
});

test.each(['src/cluster', 'src/synth', 'src/checks'])('%s names no component outside its comments', (folder) => {
  const files = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .map((file) => `${folder}/${file}`)
    .filter((file) => file.endsWith('.ts') && !KNOWS_APIS.test(file));
  const leaks = files.flatMap((file) =>
    readFileSync(join(ROOT, file), 'utf8')
      .split('\n')
      .flatMap((line, index) =>
        NAMES.test(line) && !isComment(line) && !EXCEPTION.test(line) ? `${file}:${index + 1}: ${line.trim()}` : [],
      ),
  );
  expect(files).not.toEqual([]);
  expect(leaks).toEqual([]);
});
