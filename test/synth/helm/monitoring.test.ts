/** Prometheus's templates and Grafana's variables look like Helm's and Flux's own, and must reach the cluster as text. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, umbrella } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { manifestsOf } from '../../support/stack';
import { chartsOf, comparable, documentsOf, SLOW, templateBoth } from './support';

const NO_CRDS = { crds: { enabled: false } };
const values = {
  monitoring: {
    enabled: true,
    labels: { release: 'main' },
    disabledAlerts: ['DNSRecordNotReady' as const],
    thresholds: { downFor: '5m', certificateDays: 30 },
    alertLabels: { team: 'edge' },
    runbookUrl: 'https://wiki.example.com/run%20book',
  },
  commonLabels: { team: 'edge' },
  commonAnnotations: { owner: '{{ me }}' },
  scheduling: { nodeSelector: { pool: 'infra' }, priorityClassName: 'high' },
};

describeWith(['helm'], 'monitoring as Helm values', () => {
  test(
    'gives what synthesis gives, with every template intact',
    async () => {
      const rendered = await templateBoth('helm', chartsOf(NO_CRDS), values);
      expect(comparable(rendered)).toEqual(comparable(manifestsOf({ ...NO_CRDS, ...values })));
      for (const text of ['{{ $labels.pod }}', '${datasource}', '{{status}}']) {
        expect(JSON.stringify(rendered)).toContain(text);
      }
    },
    SLOW,
  );
});

test('Flux is told not to substitute variables in the dashboards', async () => {
  const stack = { ...NO_CRDS, ...values, gitops: { repoUrl: 'https://git.example.com/a.git', path: 'out' } };
  const cwd = scratch({ 'umbrella.json': JSON.stringify(stack) });
  expect((await umbrella(['synth', '--format', 'flux', '--out', 'out'], { cwd })).status).toBe(0);
  const objects = readdirSync(join(cwd, 'out'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.yaml'))
    .flatMap((file) => documentsOf(readFileSync(join(cwd, 'out', file), 'utf8')))
    .filter((object) => JSON.stringify(object).includes('${'));
  expect(objects.map(({ metadata }) => metadata.annotations['kustomize.toolkit.fluxcd.io/substitute'])).toEqual([
    'disabled',
    'disabled',
  ]);
});
