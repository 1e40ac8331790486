import { join } from 'node:path';
import fc from 'fast-check';
import { type Finding, OptionsError } from '../../src/core/finding';
import { MAX_STACK_FILE_BYTES, parseStackFile, readStackFile } from '../../src/stack-file';
import { scratch } from '../support/cli';

const CLEAN = `version: 1.5.1
containerRegistry: registry.example.com/team
imagePullPolicy: IfNotPresent
crds:
  keep: false
kuadrantOperator:
  replicas: 2
  nodeSelector:
    Pool: infra
dnsOperator:
  replicas: 2
  nodeSelector:
    Pool: infra
`;
const OPERATOR = { replicas: 2, nodeSelector: { Pool: 'infra' } };
const OPTIONS = {
  version: '1.5.1',
  containerRegistry: 'registry.example.com/team',
  imagePullPolicy: 'IfNotPresent',
  crds: { keep: false },
  kuadrantOperator: OPERATOR,
  dnsOperator: OPERATOR,
};
const HEAD = CLEAN.split('kuadrantOperator')[0];

const read = (content: string | Buffer) =>
  readStackFile(join(scratch({ file: content }), 'file'), 'stack.yaml').options;

describe('a stack file', () => {
  test.each<[string, string | Buffer]>([
    ['that is clean', CLEAN],
    ['with a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['in JSON', JSON.stringify(OPTIONS)],
    ['in JSON with tabs and $schema', JSON.stringify({ $schema: './stack.schema.json', ...OPTIONS }, null, '\t')],
    [
      'in JSON with comments',
      `// prod\n${JSON.stringify(OPTIONS, null, 2).replace('{', '{ /* a\n"b" */').replace(/\n}$/, ', // c\n}')}`,
    ],
    ['with comments', `# prod\n${CLEAN.replaceAll('\n', '  # note\n')}`],
    ['between document marks', `---\n${CLEAN}---\n# end\n`],
    ['with a directive', `%YAML 1.2\n---\n${CLEAN}...\n`],
    ['with an anchor', `${HEAD}kuadrantOperator: &o ${JSON.stringify(OPERATOR)}\ndnsOperator: *o`],
    [
      'with merges from an x- key',
      `x-base: &o { replicas: 1, nodeSelector: { Pool: infra } }\n${HEAD}kuadrantOperator: { <<: *o, replicas: 2 }
dnsOperator: { replicas: 2, <<: [*o] }`,
    ],
    ['with empty sections', `${CLEAN}authorino:\nlimitador: ~\nnamespace:\n`],
    ['with a v and a slash', CLEAN.replace('1.5.1', 'v1.5.1').replace('/team', '/team/')],
    ['with quotes', CLEAN.replaceAll('2', '"2"').replace('false', "'false'")],
    ['with no for false', CLEAN.replace('false', 'no')],
    ['in another letter case', CLEAN.replace(/^ {0,2}\w+:|IfNotPresent|false/gm, (word) => word.toUpperCase())],
  ])('%s gives the clean result', (_name, content) => {
    expect(read(content)).toEqual(OPTIONS);
  });

  test.each(['', '\n', '\ufeff', '# nothing\n', '---\n', '---\n---\n', '{}', 'null'])(
    '%j is the default stack',
    (text) => {
      expect(read(text)).toEqual({});
    },
  );

  test('keeps the spelling of what is text', () => {
    const nodeSelector = { a: '1.10', b: '010', c: '1e3', d: 'on', e: 'True', f: '12345678901234567890', no: '0x1F' };
    const body = Object.entries(nodeSelector).map(([key, value]) => `${key}: ${value}`);
    expect(read(`x-a: &a { ${body.join(', ')} }\ndnsOperator: { NodeSelector: { <<: *a } }\nnamespace: 007`)).toEqual({
      dnsOperator: { nodeSelector },
      namespace: '007',
    });
  });

  test.each<[string, string | RegExp]>([
    ['\ncrds:\n  kep: true', 'error: stack.yaml:3: crds.kep: unknown key\n  Did you mean "keep"?'],
    ['crds:\nkeep: true', /stack.yaml:2: keep: unknown key\n.*one level down, as "crds.keep"/],
    ['crds: {}\nnamespace: a\ncrds: {}', 'stack.yaml:3: duplicate key "crds", first given on line 1'],
    ['{\n"namespace": "a",\n"namespace": "a"}', 'stack.yaml:3: duplicate key "namespace"'],
    ['namespace: a\nNamespace: b', 'stack.yaml:2: namespace: is given twice'],
    ['version: 1.10', /stack.yaml:1: version: "1.10" is not a known release\n.*1.5.0, 1.5.1, 1.5.2/],
    ['namespace: Kuadrant_System', /stack.yaml:1: namespace: "Kuadrant_System" is invalid: it must be /],
    ['future: 1\nformatVersion: 2', /^error: stack.yaml:2: formatVersion: 2 is newer.*\n {2}Upgrade cdk8s-umbrella.$/],
    ['formatVersion: 0', 'stack.yaml:1: formatVersion: 0 is not a known value'],
    ['namespace: a\n---\nnamespace: b', 'stack.yaml:3: a stack file holds one document'],
    ['dnsOperator:\n\xa0\xa0crds: {}', /stack.yaml:2: the key "crds" is not really indented\n.*no-break space/],
    ['namespace:\xa0a\ncrds: {}', /stack.yaml:1: .*\n.*no-break space/],
    ['```yaml\nnamespace: a\n```', 'Remove the Markdown fence'],
    ['<<<<<<< HEAD\nnamespace: a\n=======', 'Resolve the merge conflict'],
    ['- a', 'stack.yaml:1: must be a map, but is a list'],
    ['apiVersion: v1\nkind: Pod', 'this is a Kubernetes manifest'],
    ['crds:\n\tkeep: true', /stack.yaml:2: .*\n {2}Indent with spaces/],
    ['namespace: "a\n', 'not valid YAML or JSON'],
    ['nope: 1\nnamespace: _\ncrds: { keep: 3 }', /stack.yaml:1: [^]*stack.yaml:2: [^]*stack.yaml:3: /],
  ])('%j is refused with its line and cause', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test('is refused past the limits', () => {
    const bomb = [...'bcdefghijkl'].map(
      (name, index) => `x-${name}: &${name} [${`*${'abcdefghijk'[index]},`.repeat(9)}]`,
    );
    expect(() => read(['x-a: &a lol', ...bomb].join('\n'))).toThrow('aliases expand to more than the limit');
    expect(() => read(`x-a: ${'['.repeat(1e6)}`)).toThrow('nested deeper than the limit of 100');
    expect(() => read(`x-a:\n${'- '.repeat(1e5)}a`)).toThrow('nested deeper than the limit of 100');
    expect(() => read(Buffer.alloc(MAX_STACK_FILE_BYTES + 1, '#'))).toThrow('larger than the limit of 16 MiB');
  });

  test('may use one anchor 10,000 times', () => {
    expect(read(`x-a: &a { b: [1, 2, 3] }\nx-b:\n${'- *a\n'.repeat(10_000)}`)).toEqual({});
  });

  test('gives a later finding the line of its field', () => {
    const text = 'DnsOperator:\n  podAnnotations:\n    a.b/c: d\n  tolerations:\n    -\n    - key: a\n      value: b\n';
    const { locate } = parseStackFile(text, 'stack.yaml');
    const lineOf = (field: string) => locate({ check: 'options', field, location: { path: 'a' } } as Finding).location;
    expect(lineOf('dnsOperator.podAnnotations.a.b/c')).toEqual({ file: 'stack.yaml', line: 3 });
    expect(lineOf('dnsOperator.tolerations[0].value').line).toBe(7);
    expect(lineOf('dnsOperator.replicas').line).toBe(1);
    expect(lineOf('authorino.mode')).toEqual({ file: 'stack.yaml' });
  });

  test('is read or refused clearly however it is damaged', () => {
    const insert = fc.constantFrom(...'[]{}:,-?&*!|>#"\'%\t\n ', '<<: ', '&a ', '*a ', '---\n', '? ', '');
    const edits = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(8), insert), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(edits, (all) => {
        const text = all.reduce((now, [at, cut, piece]) => now.slice(0, at) + piece + now.slice(at + cut), CLEAN);
        try {
          parseStackFile(text, 'stack.yaml');
        } catch (error) {
          expect(error).toBeInstanceOf(OptionsError);
          expect((error as Error).message).toMatch(/^error: stack.yaml:\d+: /);
        }
      }),
      { seed: 8, numRuns: 2000 },
    );
  });
});
