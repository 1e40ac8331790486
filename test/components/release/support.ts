import { join } from 'node:path';
import { manifestsAt } from '../../../src/components/base/files';
import { scratch } from '../../support/cli';
import { UPSTREAM } from '../../support/needs';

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
