import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawGraph } from '../../../src/synth/graph';
import { condensed } from '../../../src/synth/graph/condense';
import { buildGraph, everyNode as nodesOf, type Graph } from '../../../src/synth/graph/model';
import { scratch, umbrella } from '../../support/cli';
import { add, LEAN, policy, tenants, workload } from '../../support/gitops';
import { ROOT } from '../../support/needs';
import { planOf } from '../../support/stack';

/** The arrows in words, with `?` after what is dashed. */
function sentencesOf({ stack, edges }: Graph): string[] {
  const names = new Map(nodesOf(stack).map(({ id, lines, dashed }) => [id, lines.join(' ') + (dashed ? '?' : '')]));
  expect(names.size).toBe(nodesOf(stack).length);
  const sentences = edges.map(({ from, label, to }) => `${names.get(from)} ${label} ${names.get(to)}`);
  expect(sentences.join()).not.toContain('undefined');
  return sentences;
}

const plan = planOf(LEAN, (stack) => {
  add(stack, 'apps/v1 Deployment', 'api', workload('api'));
  add(stack, 'v1 Service', 'api', { spec: { selector: { app: 'api' } } });
  const spec = { parentRefs: [{ name: 'public', namespace: 'edge' }], rules: [{ backendRefs: [{ name: 'api' }] }] };
  add(stack, 'gateway.networking.k8s.io/v1 HTTPRoute', 'api', { spec });
  add(stack, 'kuadrant.io/v1 AuthPolicy', 'auth', policy('HTTPRoute', 'api'));
  for (const name of ['a.b', 'a-b', 'say "<hi>" \\']) add(stack, 'example.com/v1 Widget', name);
});

test('draws what selects and targets what, and dashes what is made elsewhere', () => {
  expect(sentencesOf(buildGraph(plan))).toEqual(
    expect.arrayContaining([
      'Service apps/api selects Deployment apps/api',
      'HTTPRoute apps/api attaches to Gateway edge/public?',
      'HTTPRoute apps/api routes to Service apps/api',
      'AuthPolicy apps/auth targets HTTPRoute apps/api',
      'Limitador limitador becomes Deployment limitador-limitador?',
    ]),
  );
});

test('keeps names as text', () => {
  expect(drawGraph([plan], 'mermaid')).toContain('["Widget<br>apps/say #34;#60;hi#62;#34; #92;"]');
  expect(drawGraph([plan], 'dot')).toContain(String.raw`[label="Widget\napps/say \"<hi>\" \\"]`);
});

test('counts the tenants after the first three', () => {
  const picture = drawGraph([planOf({ ...LEAN, ...tenants('a', 'b', 'c', 'd', 'e') })], 'mermaid');
  expect(picture.match(/"tenant \w"|\d+ more tenants/g)).toEqual([
    '"tenant a"',
    '"tenant b"',
    '"tenant c"',
    '2 more tenants',
  ]);
});

/** Workloads that each bring a Service and a network policy for the whole namespace. */
const crowded = (amount: number) =>
  planOf(LEAN, (stack) => {
    for (let index = 0; index < amount; index++) {
      const name = `w${String(index).padStart(3, '0')}`;
      add(stack, 'apps/v1 Deployment', name, workload(name));
      add(stack, 'v1 Service', name, { spec: { selector: { app: name } } });
      add(stack, 'networking.k8s.io/v1 NetworkPolicy', name, { spec: { podSelector: {} } });
    }
    const podSelector = { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['w000'] }] };
    add(stack, 'networking.k8s.io/v1 NetworkPolicy', 'others', { spec: { podSelector } });
  });
const inApps = (graph: Graph): string[] => sentencesOf(graph).filter((sentence) => /apps|more/.test(sentence));

test('a selector that reaches more than ten workloads has one arrow, to their count', () => {
  const sentences = inApps(condensed(buildGraph(crowded(11))));
  expect(sentences).toContain('NetworkPolicy apps/w007 selects Pods of 11 workloads in apps any labels');
  expect(sentences).toContain('NetworkPolicy apps/others selects Deployment apps/w010');
  expect(sentences).toHaveLength(11 + 11 + 10);
});

test('a large picture draws three of a kind and counts the rest, with their arrows', () => {
  const large = crowded(80);
  expect(inApps(buildGraph(large))).toHaveLength(80 + 80 + 1);
  expect(inApps(condensed(buildGraph(large)))).toEqual([
    'Service apps/w000 selects Deployment apps/w000',
    'Service apps/w001 selects Deployment apps/w001',
    'Service apps/w002 selects Deployment apps/w002',
    'Service 77 more selects Deployment 77 more',
    'NetworkPolicy apps/others selects Pods of 79 workloads in apps app!=w000',
    'NetworkPolicy apps/w000 selects Pods of 80 workloads in apps any labels',
    'NetworkPolicy apps/w001 selects Pods of 80 workloads in apps any labels',
    'NetworkPolicy 78 more selects Pods of 80 workloads in apps any labels',
  ]);
  expect(drawGraph([large], 'dot')).not.toContain('w079');
  expect(drawGraph([large], 'dot', true)).toContain('w079');
});

test('--all draws every tenant', async () => {
  const cwd = scratch({ 'prod.yaml': JSON.stringify({ ...LEAN, ...tenants('a', 'b', 'c', 'd') }) });
  const { stdout } = await umbrella(['graph', 'prod.yaml', '--all'], { cwd });
  expect(stdout).toContain('"tenant d"');
  expect(stdout).not.toContain('more tenant');
});

test("keeps a fleet's stacks apart", () => {
  const ids = drawGraph([plan, { ...plan, name: 'other' }], 'mermaid').match(/\w+(?=\[")/g) ?? [];
  expect(ids.length).toBeGreaterThan(50);
  expect(new Set(ids).size).toBe(ids.length);
});

test("the manual shows the command's picture of the default stack", async () => {
  const { status, stdout } = await umbrella(['graph']);
  expect(status).toBe(0);
  expect(readFileSync(join(ROOT, 'docs/guides/graph.md'), 'utf8')).toContain(`\`\`\`mermaid\n${stdout}\`\`\``);
});

test('the command draws a stack file as DOT', async () => {
  const cwd = scratch({ 'prod.yaml': 'mcpGateway: { enabled: true }' });
  const { stdout } = await umbrella(['graph', 'prod.yaml', '--format', 'dot'], { cwd });
  expect(stdout).toMatch(/^digraph [^]*label="50-extensions"[^]*\}\n$/);
  expect(stdout).not.toContain('undefined');
});
