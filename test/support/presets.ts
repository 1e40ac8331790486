/** The presets' charts from a registry on loopback, in place of their public addresses. */
import { readFileSync, writeFileSync } from 'node:fs';
import { PRESETS } from '../../src/components/addons/presets';
import { scratch } from './cli';
import { workload } from './gitops';
import { run } from './processes';
import type { Registry } from './registry';

const pods = { securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } } };
const locked = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

/** The objects of a stand-in for a chart. Its ConfigMap shows the values that it got. */
export const controller = (name: string) => [
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    ...workload(name, { ...pods, containers: [{ name, image: `example.com/${name}:1`, securityContext: locked }] }),
  },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { values: 'VALUES' } },
];

/** Packages objects, or their YAML, under the names and versions of the presets' charts. Gives the archives' folder. */
export async function packageCharts(contents: Record<string, readonly (object | string)[]>): Promise<string> {
  const archives = scratch();
  for (const [name, objects] of Object.entries(contents)) {
    const { version } = Object.values(PRESETS).find(({ charts }) => charts.some((chart) => chart === name))!;
    const text = objects.map((each) => (typeof each === 'string' ? each : JSON.stringify(each))).join('\n---\n');
    const chart = scratch({
      'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name, version }),
      'templates/all.yaml': text.replace('"VALUES"', '{{ toJson .Values | toJson }}'),
    });
    await run('helm', ['package', chart, '--destination', archives]);
  }
  return archives;
}

/** Pushes chart archives, and gives the `repo` that has them. */
export async function pushCharts({ address }: Registry, archives: readonly string[]): Promise<string> {
  const repo = `oci://${address}/charts`;
  for (const archive of archives) await run('helm', ['push', '--plain-http', archive, repo]);
  return repo;
}

/** Gives each add-on that `init --gateway` wrote into a stack file or an app this `repo`. */
export function useRepo(file: string, repo: string): void {
  const names = '(?:gateway-api|cert-manager|envoy-gateway|istio)';
  const text = readFileSync(file, 'utf8')
    .replace(new RegExp(`^( *)- name: ${names}$`, 'gm'), `$&\n$1  repo: ${repo}`)
    .replace(new RegExp(`name: '${names}', (?=version)`, 'g'), `$&repo: '${repo}', `);
  expect(text.split(repo)).toHaveLength(4);
  writeFileSync(file, text);
}
