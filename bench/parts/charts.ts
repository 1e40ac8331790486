/** Helm charts beside the same stacks as YAML, where a run writes many charts. */
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toYaml, toYamlStream } from '../../src/synth/yaml/emit';
import { interleave, outputFolder, outputOf, type Side } from '../measure';
import { confirmSame, documentsIn, documentsOf, parsed } from '../outputs';
import { type Outcome, type Part, saved, type Setup, umbrella } from '../part';
import { entries, NAME_ONLY } from '../peers';
import { ratio, type Target } from '../targets';

const NAMESPACE = 'kuadrant-system';

const sidesOf = (sources: readonly string[]): Side[] =>
  ['helm', 'yaml'].map((format) => ({
    name: `umbrella --format ${format}`,
    command: (out) => umbrella('synth', ...sources, '--format', format, '--out', out),
  }));

/**
 * Throws unless real Helm makes these documents from the charts. Without Helm, only the charts' presence is confirmed.
 * @param releases each chart's folder, and Helm's flags for it
 */
function confirmCharts(expected: readonly string[], releases: readonly string[][], { helm }: Setup): void {
  for (const [chart = ''] of releases) {
    if (!existsSync(join(chart, 'Chart.yaml'))) throw new Error(`umbrella wrote no chart ${chart}.`);
  }
  if (!helm) return;
  const rendered = releases.flatMap((release) =>
    documentsOf(outputOf(helm, 'template', 'release', ...release, '--namespace', NAMESPACE) ?? ''),
  );
  // A chart computes other checksums, and leaves its release's namespace to Helm.
  const comparable = (documents: readonly string[]): string[] =>
    documents
      .filter((document) => !(/^kind: Namespace$/m.test(document) && document.includes(`\n  name: ${NAMESPACE}`)))
      .map((document) => document.replace(/(checksum\/config"?:).*/, '$1 any'))
      .map((document) => (/^kind: List$/m.test(document) ? itemOf(document) : document));
  confirmSame(comparable(expected), comparable(rendered), 'Helm');
}

const itemOf = (list: string): string => toYaml((parsed(list).items as unknown[])[0]);

const overYaml = ({ work, results: [helm, yaml] }: Outcome): Target | undefined =>
  ratio(`${work}: time of Helm charts over YAML's`, 'at most', 4, helm, yaml);

/** The default stack, with tenants that each have a ConfigMap of the user's, and so a chart of their own. */
function ownObjects(count: number, rounds: number, setup: Setup): Outcome {
  const folder = join(setup.folder, String(count));
  mkdirSync(folder);
  const tenants = entries(count, NAME_ONLY) as { name: string }[];
  const objectOf = ({ name }: { name: string }): object => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'own', namespace: name },
    data: { owner: name },
  });
  saved(folder, 'own.yaml', toYamlStream(tenants.map(objectOf)));
  const file = saved(folder, 'stack.yaml', toYaml({ include: ['own.yaml'], trustee: { tenants } }));
  // What the disk alone takes for so many files.
  const copying: Side = {
    name: 'cp -R of those charts',
    command: (out) => ['cp', '-R', outputFolder(folder, 0), out],
  };
  const results = interleave(
    [...sidesOf([file]), copying],
    setup.runs ?? rounds,
    folder,
    ([charts = '', yaml = '']) => {
      for (const { name } of [tenants[0], tenants.at(-1)].filter((tenant) => tenant !== undefined)) {
        const release = [join(charts, `trustee-tenant-${name}`), '--values', join(charts, `tenants/${name}.yaml`)];
        confirmCharts(documentsOf(readFileSync(join(yaml, `71-tenant-${name}.yaml`), 'utf8')), [release], setup);
      }
    },
  );
  return { work: `${count.toLocaleString('en')} tenants with an object of their own`, results };
}

export const tenantCharts: Part = (setup) => {
  const [few, some, many] = [ownObjects(60, 5, setup), ownObjects(200, 3, setup), ownObjects(2000, 2, setup)];
  const growth = ratio(
    'Charts of 2,000 such tenants: time over that of 200',
    'at most',
    11,
    many.results[0],
    some.results[0],
  );
  return { outcomes: [few, some, many], targets: [overYaml(few), overYaml(some), overYaml(many), growth] };
};

/** Every cluster has a registry and a path of its own, and every second one has a tenant. */
function fleet(count: number, rounds: number, setup: Setup): Outcome {
  const folder = join(setup.folder, String(count));
  mkdirSync(folder);
  const files = Array.from({ length: count }, (_, index) => {
    const stack = {
      containerRegistry: `registry-${index}.example.com/platform`,
      kuadrantOperator: { replicas: 1 + (index % 3) },
      gitops: { path: `clusters/${index}` },
      trustee: index % 2 === 0 ? { tenants: [{ name: `tenant-${index}` }] } : undefined,
    };
    return saved(folder, `cluster-${index}.yaml`, toYaml(stack));
  });
  const last = `cluster-${count - 1}`;
  const results = interleave(sidesOf(files), setup.runs ?? rounds, folder, ([charts = '', yaml = '']) => {
    const releases = ['kuadrant', 'kuadrant-instance'].map((chart) => [join(charts, last, chart)]);
    confirmCharts(documentsIn(join(yaml, last)), releases, setup);
  });
  return { work: `A fleet of ${count} clusters`, results };
}

export const fleetCharts: Part = (setup) => {
  const outcomes = [fleet(10, 5, setup), fleet(100, 3, setup)];
  return { outcomes, targets: outcomes.map(overYaml) };
};
