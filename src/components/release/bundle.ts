/** Turns an OLM bundle's ClusterServiceVersion into the objects that OLM would make of it. */
import { dig, displayName, type Manifest } from '../../core/manifest';
import { mapsAt, releaseError } from './model';

const RBAC = 'rbac.authorization.k8s.io';

export const isCsv = ({ kind }: Manifest): boolean => kind === 'ClusterServiceVersion';

/** OLM makes up these names. Ours are those of upstream's chart, so that the output can take the place of another. */
function namesFor(account: string, kind: string): [role: string, binding: string] {
  const purpose = kind === 'ClusterRole' ? 'manager' : 'leader-election';
  if (account === 'authorino-operator') return [`${account}-${purpose}`, `${account}-${purpose}`];
  const prefix = account.replace(/-controller-manager$/, `-${purpose}`);
  return [`${prefix}-role`, `${prefix}-rolebinding`];
}

function grantsOf(install: unknown, key: string, kind: string): Manifest[] {
  const entries = mapsAt(install, key);
  return [...new Set(entries.map(({ serviceAccountName }) => String(serviceAccountName)))].flatMap((account) => {
    const [role, binding] = namesFor(account, kind);
    const own = entries.filter(({ serviceAccountName }) => serviceAccountName === account);
    return [
      { apiVersion: `${RBAC}/v1`, kind, metadata: { name: role }, rules: own.flatMap((each) => mapsAt(each, 'rules')) },
      {
        apiVersion: `${RBAC}/v1`,
        kind: `${kind}Binding`,
        metadata: { name: binding },
        roleRef: { apiGroup: RBAC, kind, name: role },
        subjects: [{ kind: 'ServiceAccount', name: account }],
      },
    ];
  });
}

/** @param others the rest of the bundles' objects, which may hold a ServiceAccount that OLM would then not make. */
export function objectsOfCsv(csv: Manifest, others: readonly Manifest[]): Manifest[] {
  const served = [
    ...mapsAt(csv, 'spec', 'webhookdefinitions'),
    ...mapsAt(csv, 'spec', 'apiservicedefinitions', 'owned'),
  ];
  if (served.length > 0) {
    throw releaseError(
      `${displayName(csv)} has webhooks or API services, whose Services and certificates only OLM makes`,
      "Use the release's Helm chart, or install this bundle with OLM.",
    );
  }
  const install = dig(csv, 'spec', 'install', 'spec');
  const accounts = [...mapsAt(install, 'permissions'), ...mapsAt(install, 'clusterPermissions')]
    .map(({ serviceAccountName }) => String(serviceAccountName))
    .filter((name) => !others.some(({ kind, metadata }) => kind === 'ServiceAccount' && metadata.name === name));
  return [
    ...[...new Set(accounts)].map((name) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } })),
    ...grantsOf(install, 'clusterPermissions', 'ClusterRole'),
    ...grantsOf(install, 'permissions', 'Role'),
    ...mapsAt(install, 'deployments').map(({ name, label, spec }) => ({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: String(name), labels: label as Manifest['metadata']['labels'] },
      spec,
    })),
  ];
}
