/** `umbrella graph` on workloads that each bring a Service, and a network policy for their whole namespace. */
import { ok, strictEqual } from 'node:assert';
import { toYaml } from '../../src/synth/yaml/emit';
import { appName } from '../manifests';
import { interleave, printedIn, type Result } from '../measure';
import { type Part, saved, type Setup, umbrella } from '../part';
import { ratio, under } from '../targets';

function objectsOf(name: string): object[] {
  const [metadata, labels] = [{ name, namespace: 'shop' }, { app: name }];
  const template = { metadata: { labels }, spec: { containers: [{ name: 'api', image: 'example.com/api:1.0.0' }] } };
  return [
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: labels }, template } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports: [{ port: 80 }] } },
    { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec: { podSelector: {} } },
  ];
}

function measure(count: number, { folder, runs = 3 }: Setup): { results: Result[]; pictures: string[] } {
  const extraObjects = Array.from({ length: count }, (_, index) => objectsOf(appName(index))).flat();
  const file = saved(folder, 'stack.yaml', toYaml({ extraObjects }));
  const sides = [
    { name: 'umbrella graph', command: () => umbrella('graph', file) },
    { name: 'umbrella graph --all', command: () => umbrella('graph', file, '--all') },
  ];
  let pictures: string[] = [];
  const results = interleave(sides, runs, folder, (outputs) => {
    pictures = outputs.map(printedIn);
    const [condensed = '', whole = ''] = pictures;
    ok(
      condensed.includes(`Deployment<br>${count - 3} more`) && condensed.includes(`Pods of ${count} workloads in shop`),
    );
    strictEqual(whole.match(/^ *\w+_shop_\w+ -->\|selects\|/gm)?.length, count * 2);
  });
  return { results, pictures };
}

export const graph: Part = (setup) => {
  const [few, many] = [measure(1000, setup), measure(4000, setup)];
  return {
    outcomes: [
      { work: '1,000 workloads under 1,000 network policies', results: few.results },
      { work: '4,000 workloads under 4,000 network policies', results: many.results },
    ],
    targets: [
      // The most that Mermaid draws by default.
      under('`graph` of 1,000 workloads: output', 50_000, 'characters', few.pictures[0]?.length),
      ratio(
        '`graph --all` of 4,000 workloads: CPU time over that of 1,000',
        'at most',
        4.4,
        many.results[1],
        few.results[1],
        'cpu',
      ),
    ],
  };
};
