/** What the tests read of other projects, and where each file comes from. All of it is under Apache-2.0. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse, stringify } from 'yaml';
import { type Checkouts, output, type Pin } from './checkouts';
import { examplesIn, type Found, objectsIn } from './objects';

const pin = (repository: string, commit: string): Pin => ({ repository, commit });

/** Each name ends in the tag of its commit, where it has one. */
const PINS = {
  'helm-charts': pin('Kuadrant/helm-charts', 'b2e65da70571d9c497116e53f154a69be748f429'),
  'kuadrant-operator@v1.4.6': pin('Kuadrant/kuadrant-operator', '187293b0301a3ada718aee7d92806d77a8f04af6'),
  'kuadrant-operator@v1.5.2': pin('Kuadrant/kuadrant-operator', 'ffa34c7d81106b15e6fdc160f0fb4038f5bd554a'),
  'kuadrant-operator': pin('Kuadrant/kuadrant-operator', 'b819411d30bf3d45c09706683808416b46bf3ffe'),
  'authorino@v0.26.2': pin('Kuadrant/authorino', 'e114b0b2954055eb7577511f52487c4836116ea6'),
  'authorino-operator@v0.25.2': pin('Kuadrant/authorino-operator', '56bc237eeb7187b78fd95463e0cec3089c1460b0'),
  'authorino-operator': pin('Kuadrant/authorino-operator', '9650cce26bcab3a545ef39c01e91110211b01257'),
  'dns-operator@v0.17.1': pin('Kuadrant/dns-operator', '9892052d692da744e293fa582d332d10c1e692c3'),
  'limitador-operator': pin('Kuadrant/limitador-operator', '7472d1cfde0e941e7bb72407a7c7e9d53b764dad'),
  'mcp-gateway@v0.9.0': pin('Kuadrant/mcp-gateway', 'c18d2db78e2814bb13dd7318a52be4076f6327a6'),
  'trustee-operator@v0.21.0': pin(
    'confidential-containers/trustee-operator',
    '7a73e732df021c37e25bc03c1ab7130b1b3c55bd',
  ),
  'argo-cd': pin('argoproj/argo-cd', '37ee0097cf851bc2dd7665fc081bbce61a7e836e'),
  'cert-manager@v1.21.1': pin('cert-manager/cert-manager', '24e33194fb39488eff2bbf10c6dc640f407cad44'),
  'gateway-api@v1.4.1': pin('kubernetes-sigs/gateway-api', '477d172e6ac5eccb82b65781ddb8f924afec4170'),
  istio: pin('istio/api', 'b8f8791d9653b2edc77a071d48887e582cfe84bf'),
  'olm-v0': pin('operator-framework/api', '3048ccdc52d1858783800c6d40305357aff66c8c'),
  'olm-v1': pin('operator-framework/operator-controller', 'df2c201d70e83d02eae23597d604269fa1baf20a'),
  'prometheus-operator': pin('prometheus-operator/prometheus-operator', '6adcebc5076c34f4f55f8f5f7b1e528929373ac7'),
};
type Source = keyof typeof PINS;

/** The text of each file, by its path in the copy. */
export type Files = Record<string, string>;

/** Every file of the copy. */
export function upstreamFiles(checkouts: Checkouts): Files {
  const get: Get = (source, path) => join(checkouts.get(PINS[source], path), path);
  const index = parse(read(join(__dirname, 'samples.yaml'))) as Record<Source, SampleIndex>;
  const examples = Object.entries(index).map(([source, files]) => samples(checkouts, PINS[source as Source], files));
  return Object.assign({}, releases(get), otherLines(get), bundles(get), neighbours(get), ...examples);
}

/** Gets one file or folder, and returns where it is. */
type Get = (source: Source, path: string) => string;

const read = (file: string): string => readFileSync(file, 'utf8');
const isCrd = ({ manifest }: Found): boolean => manifest.kind === 'CustomResourceDefinition';
const withoutCrds = (objects: Found[]): string =>
  objects.flatMap((each) => (isCrd(each) ? [] : `---\n${each.text}`)).join('');

function crdFiles(objects: Found[], folderOf: (crd: Found) => string): Files {
  const files = objects
    .filter(isCrd)
    .map((crd) => [`${folderOf(crd)}/${crd.manifest.metadata.name}.yaml`, crd.text.replace(/^# Source: .*\n/, '')]);
  return Object.fromEntries(files);
}

function render(
  chart: string,
  release = 'kuadrant-operator',
  namespace = 'kuadrant-system',
  ...flags: string[]
): Found[] {
  return objectsIn(output('helm', 'template', release, chart, '--namespace', namespace, '--include-crds', ...flags));
}

/** The releases that are built in. */
function releases(get: Get): Files {
  const kuadrant = render(get('helm-charts', 'charts/kuadrant-operator-1.5.2.tgz'));
  const subchartOf = ({ text }: Found) => /^# Source: .*?([\w-]+)\/templates\//.exec(text)?.[1];

  // Its release job writes the versions into the chart.
  const chart = get('mcp-gateway@v0.9.0', 'charts/mcp-gateway');
  writeFileSync(
    join(chart, 'Chart.yaml'),
    stringify({ ...parse(read(join(chart, 'Chart.yaml'))), version: '0.9.0', appVersion: 'v0.9.0' }),
  );
  const mcp = render(chart, 'mcp-gateway', 'mcp-system', '--skip-tests');

  const config = get('trustee-operator@v0.21.0', 'config');
  const trusteeCrds = ['kbsconfigs', 'trusteeconfigs'].flatMap((name) =>
    objectsIn(read(join(config, `crd/bases/confidentialcontainers.org_${name}.yaml`))),
  );
  return {
    ...crdFiles(kuadrant, (crd) => `crds/${subchartOf(crd)}`),
    ...crdFiles(mcp, () => 'crds/mcp-gateway'),
    ...crdFiles(trusteeCrds, () => 'crds/trustee-operator'),
    'rendered/kuadrant-1.5.2.yaml': withoutCrds(kuadrant),
    'rendered/mcp-gateway-0.9.0.yaml': withoutCrds(mcp),
    'rendered/trustee-operator-0.21.0.yaml': withoutCrds(
      objectsIn(output('kustomize', 'build', join(config, 'default'))),
    ),
  };
}

/** Kuadrant's other release lines. Only 1.3.1 has a published chart, so the others are given their subcharts here. */
function otherLines(get: Get): Files {
  const published = (name: string) => get('helm-charts', `charts/${name}.tgz`);
  const assembled = (source: Source, subcharts: string[]) => {
    const chart = get(source, 'charts/kuadrant-operator');
    for (const each of subcharts) cpSync(each, join(chart, 'charts', basename(each)), { recursive: true });
    return render(chart);
  };
  const line = (name: string, objects: Found[]): Files => ({
    ...crdFiles(objects, () => `lines/${name}/crds`),
    [`lines/${name}/rendered.yaml`]: withoutCrds(objects),
  });

  // From 1.6 on the operator applies charts of its own, with these release names and values.
  const child = (name: string, ...flags: string[]) =>
    render(get('kuadrant-operator', `component-charts/${name}`), name, undefined, ...flags);
  const children = [
    ...child('dns-operator'),
    ...child(
      'mcp-gateway',
      '--skip-tests',
      '--set=mcpGatewayExtension.create=false,gateway.create=false',
      '--set=image.tag=latest,imageController.tag=latest',
    ),
  ];
  // That commit asks for subcharts of version 0.0.0, which were never published.
  const standIns = [get('authorino-operator', 'charts/authorino-operator'), published('limitador-operator-0.18.3')];
  return {
    ...line('1.3.1', render(published('kuadrant-operator-1.3.1'))),
    ...line(
      '1.4.6',
      assembled(
        'kuadrant-operator@v1.4.6',
        ['authorino-operator-0.23.4', 'limitador-operator-0.17.3', 'dns-operator-0.16.3'].map(published),
      ),
    ),
    ...line('1.6-dev-b819411', [...assembled('kuadrant-operator', standIns), ...children.filter(isCrd)]),
    'lines/1.6-dev-b819411/applied-by-operator.yaml': withoutCrds(children),
  };
}

/** The OLM bundles. */
function bundles(get: Get): Files {
  const versions: [Source, string, string][] = [
    ['authorino-operator@v0.25.2', 'authorino-operator', 'v0.25.2'],
    ['dns-operator@v0.17.1', 'dns-operator', 'v0.17.1'],
    ['kuadrant-operator@v1.5.2', 'kuadrant-operator', 'v1.5.2'],
    ['limitador-operator', 'limitador-operator', 'UNRELEASED-main-7472d1c'],
    ['mcp-gateway@v0.9.0', 'mcp-gateway', 'v0.9.0'],
  ];
  const files = versions.map(([source, name, version]) => [
    `olm/${name}.${version}.clusterserviceversion.yaml`,
    read(get(source, `bundle/manifests/${name}.clusterserviceversion.yaml`)),
  ]);
  return {
    ...Object.fromEntries(files),
    'olm/dependencies.yaml': read(get('kuadrant-operator@v1.5.2', 'bundle/metadata/dependencies.yaml')),
  };
}

/** The CRDs of the projects that a stack works beside. Each `*` stands for the names that follow. */
function neighbours(get: Get): Files {
  const crds: [Source, string, string[]][] = [
    ['argo-cd', 'manifests/crds/*-crd.yaml', ['application', 'applicationset', 'appproject']],
    [
      'cert-manager@v1.21.1',
      'deploy/crds/cert-manager.io_*.yaml',
      ['certificaterequests', 'certificates', 'clusterissuers', 'issuers'],
    ],
    [
      'gateway-api@v1.4.1',
      'config/crd/standard/gateway.networking.k8s.io_*.yaml',
      ['gatewayclasses', 'gateways', 'grpcroutes', 'httproutes', 'referencegrants'],
    ],
    ['istio', 'kubernetes/*.gen.yaml', ['customresourcedefinitions']],
    [
      'olm-v0',
      'crds/operators.coreos.com_*.yaml',
      ['catalogsources', 'clusterserviceversions', 'installplans', 'operatorgroups', 'subscriptions'],
    ],
    ['olm-v1', 'helm/olmv1/base/catalogd/crd/standard/olm.operatorframework.io_*.yaml', ['clustercatalogs']],
    [
      'olm-v1',
      'helm/olmv1/base/operator-controller/crd/standard/olm.operatorframework.io_*.yaml',
      ['clusterextensions'],
    ],
    [
      'prometheus-operator',
      'example/prometheus-operator-crd/monitoring.coreos.com_*.yaml',
      ['podmonitors', 'servicemonitors'],
    ],
  ];
  const files = crds.flatMap(([source, pattern, names]) =>
    names
      .map((name) => pattern.replace('*', name))
      .map((path) => [`neighbours/${source.split('@')[0]}/${basename(path)}`, read(get(source, path))]),
  );
  return Object.fromEntries(files);
}

/** By upstream's file, then by `Kind/name` in the copy. The head of samples.yaml explains the values. */
export type SampleIndex = Record<string, Record<string, number | [position: number, rejectedAt: string]>>;

/** The examples that the index picks from one repository. */
export function samples(checkouts: Checkouts, source: Pin, index: SampleIndex): Files {
  const root = checkouts.get(source, ...Object.keys(index));
  const files: Files = {};
  for (const [path, picks] of Object.entries(index)) {
    const examples = examplesIn(path, read(join(root, path)));
    for (const [name, pick] of Object.entries(picks)) {
      const [position, rejectedAt] = typeof pick === 'number' ? [pick] : pick;
      const manifest = examples.filter(({ kind }) => name.startsWith(`${kind}/`))[position];
      if (!manifest) throw new Error(`${source.repository}: ${path} has no example for ${name}.`);
      const header = `# source: ${source.repository}@${source.commit}:${path}\n${rejectedAt ? `# rejected by kube-apiserver at ${rejectedAt}\n` : ''}`;
      files[`${rejectedAt ? 'samples-rejected' : 'samples'}/${name}.yaml`] =
        header + stringify(manifest, { version: '1.1' });
    }
  }
  return files;
}
