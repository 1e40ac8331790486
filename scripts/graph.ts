// Redraws the pictures of docs/guides/graph.md and of the README. With --check it writes nothing, and exits 1 when one
// is stale.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { instance } from '@viz-js/viz';
import { App } from 'cdk8s';
import { buildPlans, KuadrantStack } from '../src';
import { loadApps } from '../src/cli/app';
import { drawGraph } from '../src/synth/graph';
import { writeGenerated } from './generated';

const ROOT = resolve(__dirname, '..');

function drawDefaultStack(page: string): void {
  const app = new App();
  new KuadrantStack(app, 'kuadrant');
  const text = readFileSync(resolve(ROOT, page), 'utf8');
  writeGenerated(
    page,
    text.replace(/(?<=```mermaid\n)[^`]*/, () => drawGraph(buildPlans(app), 'mermaid')),
  );
}

/** An SVG shows in every Markdown viewer. With Kuadrant's own objects it would be too wide to read. */
async function drawOwnObjects(source: string, picture: string): Promise<void> {
  const plans = (await loadApps(resolve(ROOT, source), source)).flatMap((app) => buildPlans(app));
  const own = plans.map((plan) => ({ ...plan, objects: plan.objects.filter(({ component }) => !component) }));
  const font = { fontname: 'Helvetica', fontsize: 12 };
  const svg = (await instance()).renderString(drawGraph(own, 'dot'), {
    format: 'svg',
    graphAttributes: { ...font, ranksep: 0.2, nodesep: 0.35 },
    nodeAttributes: { ...font, margin: '0.16,0.06' },
    edgeAttributes: font,
  });
  writeGenerated(picture, svg);
}

drawDefaultStack('docs/guides/graph.md');
void drawOwnObjects('examples/protected-api/main.ts', 'docs/graph.svg');
