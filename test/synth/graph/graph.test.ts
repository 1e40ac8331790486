import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawGraph } from '../../../src/synth/graph';
import { buildGraph, type GraphBox, type GraphNode } from '../../../src/synth/graph/model';
import { scratch, umbrella } from '../../support/cli';
import { add, LEAN, policy, tenants, workload } from '../../support/gitops';
import { ROOT } from '../../support/needs';
import { planOf } from '../../support/stack';

const nodesOf = ({ boxes, nodes }: GraphBox): GraphNode[] => [...boxes.flatMap(nodesOf), ...nodes];

const plan = planOf(LEAN, (stack) => {
  add(stack, 'apps/v1 Deployment', 'api', workload('api'));
  add(stack, 'v1 Service', 'api', { spec: { selector: { app: 'api' } } });
  const spec = { parentRefs: [{ name: 'public', namespace: 'edge' }], rules: [{ backendRefs: [{ name: 'api' }] }] };
  add(stack, 'gateway.networking.k8s.io/v1 HTTPRoute', 'api', { spec });
  add(stack, 'kuadrant.io/v1 AuthPolicy', 'auth', policy('HTTPRoute', 'api'));
  for (const name of ['a.b', 'a-b', 'say "<hi>" \\']) add(stack, 'example.com/v1 Widget', name);
});

test('draws what selects and targets what, and dashes what is made elsewhere', () => {
  const { stack, edges } = buildGraph(plan);
  const names = new Map(nodesOf(stack).map(({ id, lines, dashed }) => [id, lines.join(' ') + (dashed ? '?' : '')]));
  expect(names.size).toBe(nodesOf(stack).length);
  const sentences = edges.map(({ from, label, to }) => `${names.get(from)} ${label} ${names.get(to)}`);
  expect(sentences.join()).not.toContain('undefined');
  expect(sentences).toEqual(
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
