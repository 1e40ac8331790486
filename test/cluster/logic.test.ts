import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { duration } from '../../src/cli/cluster';
import { inParallel } from '../../src/cluster/collections';
import { narrowingsOf, placeOf } from '../../src/checks/upgrade/crd-changes';
import { subtract, union } from '../../src/cluster/ownership/fields';
import { healthOf } from '../../src/cluster/rollout/health';
import { identify } from '../../src/cluster/state/inventory';
import { without } from '../../src/cluster/migrate/helm';
import type { FieldSet } from '../../src/cluster/objects';
import { healthRules } from '../../src/core/health-rules';
import { scratch, umbrella } from '../support/cli';
import { writeKubeconfig } from '../support/control-plane';
import { planOf } from '../support/stack';

test('union and subtract of field sets are those of their members', () => {
  const path = fc.array(fc.constantFrom('f:a', 'f:b', 'k:{"name":"c"}'), { minLength: 1, maxLength: 3 });
  const setOf = (paths: string[][]) =>
    paths.map((steps) => steps.reduceRight((set, step): FieldSet => ({ [step]: set }), {})).reduce(union, {});
  const members = (set: FieldSet, at = ''): string[] =>
    Object.entries(set).flatMap(([step, inner]) =>
      step === '.' ? at : Object.keys(inner).length ? members(inner, `${at}/${step}`) : `${at}/${step}`,
    );
  const spelled = (paths: string[][]) => [...new Set(paths.map((steps) => `/${steps.join('/')}`))].sort();
  fc.assert(
    fc.property(fc.array(path), fc.array(path), (a, b) => {
      expect(members(union(setOf(a), setOf(b))).sort()).toEqual(spelled([...a, ...b]));
      expect(members(subtract(setOf(a), setOf(b))).sort()).toEqual(
        spelled(a).filter((each) => !spelled(b).includes(each)),
      );
    }),
    { seed: 8 },
  );
});

test('after a failure, no more work starts and the running work ends first', async () => {
  const ended: number[] = [];
  const work = async (item: number) => {
    if (item === 1) throw new Error('no');
    await new Promise((resolve) => setTimeout(resolve, 10));
    ended.push(item);
  };
  await expect(inParallel([0, 1, 2, 3], 2, work)).rejects.toThrow('no');
  expect(ended).toEqual([0]);
});

describe('which stack a Plan is', () => {
  const entry = (name: string) => ({ apiVersion: 'apps/v1', kind: 'Deployment', name, namespace: 'n', phase: 2 });
  const own = (name: string, inventory?: string) => new Map([[`apps/Deployment/n/${name}`, inventory]]);

  test('the one that its objects name, before one that merely lists them', () => {
    const inventories = [{ name: 'old', namespace: 'n', entries: [entry('a')] }];
    expect(identify('n', own('a', 'new'), inventories)).toBe('new');
    expect(identify('n', own('a'), inventories)).toBe('old');
    expect(identify('other', own('a', 'old'), inventories)).not.toBe('old');
  });

  test('never one that only once began with the same objects', () => {
    const name = identify('n', own('a'), []);
    expect(identify('n', own('a'), [])).toBe(name);
    expect(identify('n', own('a'), [{ name, namespace: 'n', entries: [entry('b')] }])).not.toBe(name);
  });
});

test.each([
  [{ type: 'object', properties: { a: { type: 'string' }, b: { type: 'string' } } }, []],
  [{ type: 'object', properties: { b: { type: 'string' } } }, ['v1 spec.a']],
  [{ type: 'object', properties: { a: { type: 'integer' } } }, ['v1 spec.a']],
  [{ type: 'object', 'x-kubernetes-preserve-unknown-fields': true }, []],
  [{ type: 'object', additionalProperties: { type: 'string' } }, []],
])('a CRD whose spec becomes %j loses %j', (next, losses) => {
  const crd = (spec: object): any => ({
    spec: { versions: [{ name: 'v1', served: true, schema: { openAPIV3Schema: { properties: { spec } } } }] },
  });
  const narrowings = narrowingsOf(crd({ type: 'object', properties: { a: { type: 'string' } } }), crd(next));
  expect(narrowings.map((each) => `${each.version} ${placeOf(each)}`)).toEqual(losses);
});

test.each([
  [
    [
      ['Accepted', 'True'],
      ['Enforced', 'True'],
    ],
    2,
    'healthy',
  ],
  [
    [
      ['Accepted', 'True'],
      ['Enforced', 'True'],
    ],
    1,
    'progressing',
  ],
  [
    [
      ['Accepted', 'True'],
      ['Enforced', 'False', 'Overridden'],
    ],
    2,
    'healthy',
  ],
  [[['Accepted', 'True']], 2, 'progressing'],
  [[['Accepted', 'False', 'Invalid']], 2, 'failing'],
])('a policy with %j at generation %i of 2 is %s', (given, observedGeneration, state) => {
  const conditions = given.map(([type, status, reason]) => ({ type, status, reason }));
  const live: any = {
    apiVersion: 'kuadrant.io/v1',
    kind: 'AuthPolicy',
    metadata: { generation: 2 },
    status: { conditions, observedGeneration },
  };
  expect(healthOf(live, healthRules(planOf())).state).toBe(state);
});

test("a Helm manifest loses our objects, CRDs and namespaces in any spelling, and keeps the rest's bytes", () => {
  const theirs =
    '---\n# Source: x\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  namespace: other\ndata:\n  x: |\n    ---\n    kind: Service\n';
  const manifest = [
    "---\r\nkind: 'ConfigMap'\r\napiVersion: v1\r\nmetadata:\r\n\r\n  name: a\r\n",
    theirs,
    '---\n{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "r"}}\n',
    '---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: c}\n',
    '---\napiVersion: v1\nkind: Namespace\nmetadata: {name: n}\n',
  ].join('');
  const adopted = new Set(['/ConfigMap/n/a', 'rbac.authorization.k8s.io/ClusterRole//r']);
  expect(without(manifest, 'n', adopted)).toBe(theirs);
  expect(without(manifest, 'n', new Set(['/ConfigMap/n/b']))).toBeUndefined();
});

test('durations', () => {
  expect(['90', '1m30s', '1.5m', '500ms'].map(duration)).toEqual([90_000, 90_000, 90_000, 500]);
  for (const text of ['', '0', '5x', '-1s', 'm', '5m later']) expect(() => duration(text)).toThrow('such as 90s');
});

describe('a wrong call', () => {
  const files = { 'umbrella.yaml': '', broken: 'users: [{token: hunter2' };
  const call = (...argv: string[]) => umbrella(argv, { cwd: scratch(files), env: { KUBECONFIG: 'absent' } });

  test.each([
    [['apply'], /no kubeconfig at .*absent/],
    [['apply', '--context', ''], /It is empty/],
    [['diff', '--kubeconfig', 'broken'], /^(?![^]*hunter2).*not a usable kubeconfig/],
    [['status', '--timeout', 'soon'], /such as 90s/],
    [['migrate', '--stack', 'other'], /no stack other/],
  ])('%j exits 2', async (argv, message) => {
    expect(await call(...argv)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });

  test('a command that writes never falls back on the default stack', async () => {
    expect(await umbrella(['uninstall', '--yes'], { env: { KUBECONFIG: 'absent' } })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no SOURCE'),
    });
  });

  test('an unknown context, and a server that is not Kubernetes', async () => {
    const server = createServer((_request, response) => response.end('<html>'));
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const kubeconfig = writeKubeconfig(join(scratch(), 'config'), address, undefined, { token: 't' });
    try {
      expect((await call('status', '--kubeconfig', kubeconfig, '--context', 'prod')).stderr).toMatch(
        /no context "prod"[^]*It has: local/,
      );
      expect(await call('status', '--kubeconfig', kubeconfig)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('no Kubernetes API server'),
      });
    } finally {
      server.close();
    }
  });
});
