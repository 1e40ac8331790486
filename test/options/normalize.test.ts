import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import {
  anyJson,
  boolean,
  choice,
  int32,
  integer,
  intOrString,
  list,
  map,
  object,
  string,
} from '../../src/apis/schema';
import { normalize } from '../../src/options/normalize';

const schema = object('', {
  version: choice('', ['1.5.0', '1.10.0'], { format: 'release' }),
  registry: string('', { format: 'registry', pattern: '^[a-z.]+(/[a-z]+)*$', 'x-expected': 'a registry' }),
  pullPolicy: choice('', ['Always', 'IfNotPresent']),
  labels: map('', string()),
  extra: anyJson(),
  port: intOrString(),
  cpu: intOrString('', { pattern: '^[0-9.]+(m|Mi)?$' }),
  server: object('', { enabled: boolean(), replicas: int32('', { minimum: 0, default: 1 }) }),
  tenants: list('', object('', { name: string('', { maxLength: 5 }), size: integer() }, { required: ['name'] }), {
    maxItems: 3,
  }),
  trial: object('', { enabled: boolean() }, { 'x-lifecycle': { beta: true } }),
  old: boolean('', { 'x-lifecycle': { replacedBy: 'server.enabled' } }),
  gone: boolean('', { 'x-lifecycle': { replacedBy: 'server.enabled', removedIn: '1.9.0' } }),
});

const run = (input: unknown, release = '1.5.0') =>
  normalize(schema, input, { release, locate: (path) => ({ path: path.join('/') }) });
const problems = (input: unknown, release?: string) =>
  run(input, release).findings.map((f) => [f.severity, f.field, f.message, f.remedy].filter(Boolean).join(' | '));

describe('normalize', () => {
  test.each<[unknown, unknown]>([
    [undefined, {}],
    [{ server: null, port: undefined }, {}],
    [{ server: {} }, { server: {} }],
    [{ tenants: [null, { name: 'a', size: null }] }, { tenants: [{ name: 'a' }] }],
    [{ SERVER: { Replicas: '2', enabled: 'False' } }, { server: { replicas: 2, enabled: false } }],
    [{ pullpolicy: 'ifnotpresent' }, { pullPolicy: 'IfNotPresent' }],
    [
      { version: 'v1.5.0', registry: 'quay.io/team//' },
      { version: '1.5.0', registry: 'quay.io/team' },
    ],
    [{ labels: { Team: 7, team: true } }, { labels: { Team: '7', team: 'true' } }],
    [
      { port: '80', cpu: '1' },
      { port: 80, cpu: '1' },
    ],
    [
      { port: 'http', cpu: 0.5 },
      { port: 'http', cpu: '0.5' },
    ],
    [{ extra: { A: ['1', 1, { b: false }] } }, { extra: { A: ['1', 1, { b: false }] } }],
  ])('reads %j as %j', (input, value) => {
    expect(run(input)).toStrictEqual({ value, findings: [] });
  });

  test.each<[unknown, string]>([
    [{ sever: {} }, 'error | sever | unknown key | Did you mean "server"?'],
    [{ pull_policy: 'Always' }, 'Did you mean "pullPolicy"?'],
    [{ sever: null }, 'unknown key'],
    [{ server: { pullPolicy: 'Always' } }, 'server.pullPolicy | unknown key | "pullPolicy" belongs one level up.'],
    [{ replicas: 2 }, 'It belongs one level down, as "server.replicas".'],
    [{ server: { zzz: 1 } }, 'Known here: enabled, replicas.'],
    [{ constructor: 1 }, 'constructor | unknown key'],
    [{ server: {}, Server: {} }, 'server | is given twice'],
    [{ server: true }, 'must be a map, but is true | Write { enabled: true }.'],
    [{ server: { enabled: 'maybe' } }, 'must be true or false, but is "maybe"'],
    [{ server: { replicas: '' } }, 'must be a whole number, but is ""'],
    [{ server: { replicas: 1.5 } }, 'must be a whole number'],
    [{ server: { replicas: -1 } }, 'must be at least 0'],
    [{ server: { replicas: 2 ** 31 } }, 'must be at most 2147483647'],
    [
      { version: '1.4.0' },
      '"1.4.0" is not a known release | Use one of: 1.5.0, 1.10.0. For another, remove this key, name its chart under "release" and run umbrella vendor.',
    ],
    [{ pullPolicy: 'Alway' }, 'Did you mean "Always"? Use one of: Always, IfNotPresent.'],
    [{ registry: 'https://quay.io' }, 'it must be a registry'],
    [{ tenants: { name: 'a' } }, 'must be a list, but is a map'],
    [{ tenants: [{}] }, 'tenants[0].name | is required'],
    [{ tenants: [{ name: 'toolong' }] }, 'has 7 characters | Shorten it to at most 5.'],
    [{ tenants: [{ name: 'a', size: '9007199254740993' }] }, 'too large'],
    [{ tenants: Array(4).fill({ name: 'a' }) }, 'must have at most 3 items, but has 4'],
    [{ labels: new Map() }, 'must be a map, but is an instance of Map'],
    [{ extra: { a: NaN } }, 'extra.a | must be data that JSON can hold'],
  ])('refuses %j', (input, expected) => {
    expect(problems(input)).toEqual([expect.stringContaining(expected)]);
  });

  test('reports everything in one run, located by the keys as written', () => {
    const { findings } = run({ Server: { REPLICAS: 'x' }, tenants: [null, {}], nope: 1 });
    expect(findings.map(({ field, location }) => [field, location.path])).toEqual([
      ['server.replicas', 'Server/REPLICAS'],
      ['tenants[1].name', 'tenants/1/name'],
      ['nope', 'nope'],
    ]);
  });

  test('follows an option through its life', () => {
    expect(problems({ trial: { enabled: false } })).toEqual([]);
    expect(problems({ trial: { enabled: true } })).toEqual(['warning | trial | is beta, and may still change']);
    expect(problems({ old: false })).toEqual(['warning | old | is deprecated | Use server.enabled instead.']);
    expect(run({ old: false }).value).toEqual({ old: false });
    expect(problems({ gone: true }, '1.5.0')).toEqual([expect.stringMatching(/^warning.*from Kuadrant 1.9.0 on/)]);
    for (const release of ['1.9.0', '1.10.0']) {
      expect(problems({ gone: true }, release)).toEqual([expect.stringMatching(/^error.*removed.*Use server.enabled/)]);
    }
  });

  test('takes keys of Object.prototype as data', () => {
    const text = '{"labels":{"__proto__":"a","constructor":"b"},"extra":{"__proto__":{"polluted":true}}}';
    const { value } = run(JSON.parse(text));
    expect(JSON.stringify(value)).toBe(text);
    expect((value as any).extra.polluted).toBeUndefined();
  });

  test('takes objects of another realm, and those with no prototype', () => {
    const input = runInNewContext('({ tenants: [{ name: "a" }], labels: Object.create(null) })');
    expect(run(input)).toStrictEqual({ value: { tenants: [{ name: 'a' }], labels: {} }, findings: [] });
  });

  test('refuses a value that contains itself, once', () => {
    const extra: Record<string, unknown> = {};
    extra.a = extra.b = extra;
    expect(problems({ extra })).toEqual([expect.stringContaining('Does it contain itself?')]);
  });

  test('never throws or changes its input, and its valid results are fixed points', () => {
    const key = fc.constantFrom(...Object.keys(schema.properties ?? {}), 'Name', 'enabled', 'replicas', '__proto__');
    const input = fc.dictionary(key, fc.anything({ key, maxDepth: 2, maxKeys: 2 }), { maxKeys: 2 });
    fc.assert(
      fc.property(input, (given) => {
        const before = fc.stringify(given);
        const { value, findings } = run(given);
        expect(fc.stringify(given)).toBe(before);
        if (findings.every(({ severity }) => severity === 'warning')) expect(run(value).value).toEqual(value);
      }),
      { seed: 2, numRuns: 1000 },
    );
  });
});
