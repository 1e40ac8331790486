import { join } from 'node:path';
import { manifestsAt } from '../../../src/components/base/files';
import { scratch } from '../../support/cli';
import { UPSTREAM } from '../../support/needs';
import { find } from '../../support/stack';

const OPERATORS = ['kuadrant-operator', 'authorino-operator', 'limitador-operator', 'dns-operator'];

export const objectsAt = (...paths: string[]): any[] =>
  paths.flatMap((path) => manifestsAt(join(UPSTREAM, path))).map(({ manifest }) => structuredClone(manifest));

/** A fresh copy of all that upstream's chart of a release renders to. */
export function upstreamRelease(version: string): any[] {
  if (version === '1.5.2') return objectsAt('rendered/kuadrant-1.5.2.yaml', ...OPERATORS.map((name) => `crds/${name}`));
  const objects = objectsAt(`lines/${version}/rendered.yaml`, `lines/${version}/crds`);
  // The folder of 1.6 also has the CRDs that its operator applies.
  const isChilds = ({ metadata }: any) =>
    version.startsWith('1.6') && /^(dnsrecords|dnshealth|mcp)/.test(metadata.name);
  return objects.filter((each) => !isChilds(each));
}

/** The `release` option for some objects. */
export function releaseOf(objects: readonly object[]): { manifests: string } {
  const text = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
  return { manifests: join(scratch({ 'release.json': text }), 'release.json') };
}

export const containerOf = (deployment: any): any => deployment.spec.template.spec.containers[0];

/** The development commit of 1.6, with all five children and the network policy, as the release candidates have. */
export function finalShape(): any[] {
  const isChilds = /^(authorino|authconfigs|limitador|manager-config|developer-portal|api(key|product))/;
  const objects = upstreamRelease('1.6-dev-b819411').filter(({ metadata }) => !isChilds.test(metadata.name));
  const manager = containerOf(objects.find(({ kind }) => kind === 'Deployment'));
  manager.image = 'quay.io/kuadrant/kuadrant-operator:v1.6.0';
  for (const name of ['authorino-operator', 'limitador-operator', 'authorino', 'limitador']) {
    manager.env.push({
      name: `RELATED_IMAGE_${name.toUpperCase().replace('-', '_')}`,
      value: `quay.io/kuadrant/${name}:v9.0.0`,
    });
  }
  const role = objects.find(({ metadata }) => metadata.name === 'kuadrant-operator-manager-role');
  role.rules
    .find(({ resourceNames }: any) => resourceNames?.includes('dnsrecords.kuadrant.io'))
    .resourceNames.push('apiproducts.devportal.kuadrant.io');
  const metadata = { name: 'deny-all', namespace: 'kuadrant-system' };
  return [
    ...objects,
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata,
      spec: { podSelector: {}, policyTypes: ['Ingress'] },
    },
  ];
}

export const label = (key: string, value: string) => ({ [`app.kubernetes.io/${key}`]: value });

export const objectOf = (apiVersion: string, kind: string, name: string, spec: object, labels?: object) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'kuadrant-system', labels },
  spec,
});

/** 1.5.2 with scheduling and flags of its own, and with selectors of every sort on the labels that ours replace. */
export function changedRelease(): any[] {
  const objects = upstreamRelease('1.5.2');
  const dns = find(objects, 'Deployment', 'dns-operator-controller-manager');
  containerOf(dns).args.push('--provider=azure', '--provider', 'google', '--group=a');
  Object.assign(dns.spec.template.spec, {
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [{ key: 'theirs' }],
    topologySpreadConstraints: [
      { maxSkew: 2, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' },
    ],
  });
  const shared = { ...label('name', 'extra'), ...label('instance', 'extra') };
  const workloads = ['hook', 'cache'].flatMap((name) => {
    const matchLabels = { ...shared, ...label('component', name) };
    const labels = {
      ...matchLabels,
      ...label('part-of', name),
      ...label('version', '7'),
      ...label('created-by', name),
    };
    const near = { topologyKey: 'zone', labelSelector: { matchLabels: label('created-by', 'hook') } };
    const spec = {
      containers: [{ name, image: 'a.example/b:1', ports: [{ name: 'web', containerPort: 80 }] }],
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [near] } },
      topologySpreadConstraints: [
        {
          maxSkew: 1,
          topologyKey: 'zone',
          whenUnsatisfiable: 'DoNotSchedule',
          labelSelector: { matchLabels: label('version', '7') },
        },
      ],
    };
    return [
      objectOf('apps/v1', 'Deployment', name, { selector: { matchLabels }, template: { metadata: { labels }, spec } }),
      objectOf('v1', 'Service', name, { selector: matchLabels, ports: [{ name: 'web', port: 80 }] }, labels),
    ];
  });
  const notControllers = {
    matchExpressions: [{ key: 'app.kubernetes.io/component', operator: 'NotIn', values: ['controller'] }],
  };
  return [
    ...objects,
    ...workloads,
    objectOf('networking.k8s.io/v1', 'NetworkPolicy', 'hook', {
      podSelector: { matchLabels: label('part-of', 'hook') },
      ingress: [{ from: [{ podSelector: notControllers }] }],
    }),
    objectOf('monitoring.coreos.com/v1', 'ServiceMonitor', 'hook', {
      selector: { matchLabels: { ...shared, ...label('component', 'hook') } },
      endpoints: [{ port: 'web' }],
    }),
    objectOf('monitoring.coreos.com/v1', 'PodMonitor', 'cache', {
      selector: { matchLabels: label('part-of', 'cache') },
      podMetricsEndpoints: [{ port: 'web' }],
    }),
  ];
}
