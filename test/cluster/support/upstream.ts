import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { scratch } from '../../support/cli';
import { eventually } from '../../support/control-plane';
import { UPSTREAM } from '../../support/needs';
import { ownerRef } from './operators';
import { GATEWAY_CRDS, isReady, NS, pathOf, POLICIES, type Rig } from './rig';

export const PACKAGES = ['authorino-operator', 'limitador-operator', 'dns-operator', 'kuadrant-operator'];

/** The built-in releases whose own files we have. */
type Release = '1.4.6' | '1.5.2';

const rendered = (release: Release = '1.5.2') =>
  readFileSync(
    join(UPSTREAM, release === '1.5.2' ? 'rendered/kuadrant-1.5.2.yaml' : `lines/${release}/rendered.yaml`),
    'utf8',
  );

export function crdFiles(operator: string, release: Release = '1.5.2'): Record<string, string> {
  const own = join(UPSTREAM, 'crds', operator);
  const folder = release === '1.5.2' ? own : join(UPSTREAM, 'lines', release, 'crds');
  const files = readdirSync(folder).filter((file) => readdirSync(own).includes(file));
  return Object.fromEntries(files.map((file) => [file, readFileSync(join(folder, file), 'utf8')]));
}

/** The objects of upstream's chart, apart from the CRDs. */
export function upstreamObjects(namespace = NS, release?: Release): any[] {
  return parseAllDocuments(rendered(release).replaceAll(NS, namespace)).flatMap((document) => document.toJS() ?? []);
}

/** A chart that is equal to upstream's, unless `manifests` replaces its objects other than the CRDs. */
export function upstreamChart(manifests?: string, release: Release = '1.5.2'): string {
  const crds = PACKAGES.flatMap((name) => Object.entries(crdFiles(name, release)));
  return scratch({
    'Chart.yaml': `apiVersion: v2\nname: kuadrant-operator\nversion: ${release}\n`,
    'templates/manifests.yaml': manifests ?? rendered(release),
    ...Object.fromEntries(crds.map(([file, text]) => [`templates/${file}`, text])),
  });
}

/** Installs upstream's chart as its documentation says to. */
export async function installWithHelm(rig: Rig, helm: string, release?: Release): Promise<void> {
  await rig.cp.installCrds(GATEWAY_CRDS);
  await rig.cp.run(helm, [
    'install',
    'kuadrant-operator',
    upstreamChart(undefined, release),
    '--namespace',
    NS,
    '--create-namespace',
  ]);
}

/** A real CSV of 1.5.2 with the pods, the cluster permissions and the CRDs of another release's chart. */
function csvAt(release: Release, operator: string, csv: any): any {
  const objects = upstreamObjects(NS, release);
  const named = (kind: string, name: string) => objects.find((it) => it.kind === kind && it.metadata.name === name);
  const { deployments, clusterPermissions } = csv.spec.install.spec;
  for (const each of deployments) each.spec = named('Deployment', each.name).spec;
  for (const each of clusterPermissions) {
    const isBound = ({ kind, subjects }: any) =>
      kind === 'ClusterRoleBinding' && subjects[0].name === each.serviceAccountName;
    each.rules = objects.filter(isBound).flatMap(({ roleRef }) => named('ClusterRole', roleRef.name).rules);
  }
  const crds = csv.spec.customresourcedefinitions;
  crds.owned = crds.owned.filter(({ name }: any) => `${name}.yaml` in crdFiles(operator, release));
  csv.spec.version = deployments[0].spec.template.spec.containers[0].image.split(':v')[1];
  csv.metadata.name = `${operator}.v${csv.spec.version}`;
  return csv;
}

/** Lays out what OLM v0 makes of the real CSVs, with its owners, labels, finalizer and field managers. */
export async function installWithOlm(rig: Rig, release?: Release): Promise<void> {
  await rig.create({ kind: 'Namespace', metadata: { name: NS } });
  const bundled = upstreamObjects(NS, release).filter(
    ({ kind, metadata }) =>
      ['Service', 'ConfigMap'].includes(kind) || /^authorino-(authconfig|manager)-|remote-cluster/.test(metadata.name),
  );
  for (const name of PACKAGES) {
    const file = readdirSync(join(UPSTREAM, 'olm')).find((each) => each.startsWith(`${name}.`))!;
    const real = parse(readFileSync(join(UPSTREAM, 'olm', file), 'utf8'));
    const given = release ? csvAt(release, name, real) : real;
    const tracked = { [`operators.coreos.com/${name}.${NS}`]: '', 'olm.managed': 'true' };
    const finalizers = ['operators.coreos.com/csv-cleanup'];
    const csv = await rig.create({ ...given, metadata: { ...given.metadata, namespace: NS, finalizers } }, 'catalog');
    await rig.create(
      { ...given, metadata: { name: csv.metadata.name, namespace: 'default', labels: { 'olm.copiedFrom': NS } } },
      'olm',
    );
    const subscription = name === 'kuadrant-operator' ? 'kuadrant' : `${name}-stable-catalog-${NS}`;
    const spec = { name, channel: 'stable', source: 'catalog', sourceNamespace: NS };
    await rig.create({ kind: 'Subscription', metadata: { name: subscription, namespace: NS }, spec });

    await rig.cp.installCrds(Object.values(crdFiles(name, release)));
    for (const text of Object.values(crdFiles(name, release))) {
      const annotations = { 'operatorframework.io/installed-alongside-1': `${NS}/${csv.metadata.name}` };
      await rig.patch(
        'CustomResourceDefinition',
        /^ {2}name: (\S+)/m.exec(text)![1]!,
        { metadata: { labels: tracked, annotations } },
        { manager: 'olm' },
      );
    }

    const owner = {
      'olm.owner': csv.metadata.name,
      'olm.owner.kind': 'ClusterServiceVersion',
      'olm.owner.namespace': NS,
    };
    const own = async (object: any, manager = 'catalog') => {
      const cluster = object.kind.startsWith('Cluster');
      const labelled = cluster || /Role|Deployment/.test(object.kind);
      const { 'app.kubernetes.io/managed-by': _helm, ...labels } = object.metadata.labels ?? {};
      const placed = cluster
        ? {}
        : { namespace: NS, ownerReferences: [{ ...ownerRef(csv), controller: false, blockOwnerDeletion: false }] };
      await rig.create(
        {
          ...object,
          metadata: { ...object.metadata, ...placed, labels: { ...labels, ...tracked, ...(labelled && owner) } },
        },
        manager,
      );
    };
    const { deployments, permissions = [], clusterPermissions = [] } = csv.spec.install.spec;
    for (const account of new Set<string>(
      [...permissions, ...clusterPermissions].map((each) => each.serviceAccountName),
    )) {
      await own({ kind: 'ServiceAccount', metadata: { name: account } });
    }
    for (const [kind, grants] of [
      ['Role', permissions],
      ['ClusterRole', clusterPermissions],
    ]) {
      for (const [index, { rules, serviceAccountName }] of grants.entries()) {
        const metadata = { name: `${csv.metadata.name}-generated${index}` };
        const subjects = [{ kind: 'ServiceAccount', name: serviceAccountName, namespace: NS }];
        await own({ kind, metadata, rules });
        await own({ kind: `${kind}Binding`, metadata, subjects, roleRef: { kind, name: metadata.name } });
      }
    }
    const prefix = name === 'authorino-operator' ? /^(authorino|manager-config)/ : new RegExp(`^${name}`);
    for (const object of bundled.filter(({ metadata }) => prefix.test(metadata.name))) await own(object);
    for (const { name: deployment, label, spec } of deployments) {
      spec.template.metadata.annotations = {
        ...spec.template.metadata.annotations,
        'olm.targetNamespaces': '',
        'olm.operatorGroup': 'kuadrant',
      };
      const [container] = spec.template.spec.containers;
      container.env = [...(container.env ?? []), { name: 'OPERATOR_CONDITION_NAME', value: csv.metadata.name }];
      // As the Subscription's spec.config would.
      if (name === 'kuadrant-operator') container.env.push({ name: 'HTTPS_PROXY', value: 'http://proxy.example.com' });
      await own({ kind: 'Deployment', metadata: { name: deployment, labels: label }, spec }, 'olm');
    }
  }
}

/** OLM's part in the deletion of a CSV: its finalizer deletes cluster roles by label. Returns what stops it. */
export function simulateCsvCleanup(rig: Rig): () => void {
  const started = new Set<string>();
  return rig.cp.api.watch(
    pathOf('ClusterServiceVersion', NS),
    (_type, { metadata: { name, uid, deletionTimestamp } }) => {
      if (!deletionTimestamp || started.has(uid)) return;
      started.add(uid);
      void eventually('the CSV to be cleaned up', async () => {
        for (const kind of ['ClusterRoleBinding', 'ClusterRole'])
          await rig.cp.request('DELETE', `${pathOf(kind)}?labelSelector=olm.owner%3D${name}`);
        const { resourceVersion, finalizers } = (await rig.get('ClusterServiceVersion', name)).metadata;
        return rig.patch('ClusterServiceVersion', name, {
          metadata: { resourceVersion, finalizers: finalizers.filter((each: string) => each === 'orphan') },
        });
      });
    },
  );
}

/** What a user has on top of either install: a Kuadrant under upstream's sample name, its operands, and policies. */
export async function addUserResources(rig: Rig): Promise<void> {
  const create = (object: object, manager?: string) => eventually('the CRD', () => rig.create(object, manager));
  const kuadrant = await create({ kind: 'Kuadrant', metadata: { name: 'kuadrant-sample', namespace: NS }, spec: {} });
  const metadata = (name: string) => ({ name, namespace: NS, ownerReferences: [ownerRef(kuadrant)] });
  const off = { tls: { enabled: false } };
  const spec = { clusterWide: true, supersedingHostSubsets: true, listener: off, oidcServer: off };
  await create({ kind: 'Authorino', metadata: metadata('authorino'), spec }, 'manager');
  const limits = [{ namespace: 'default/edge', max_value: 5, seconds: 10, conditions: [], variables: [] }];
  await create({ kind: 'Limitador', metadata: metadata('limitador'), spec: { limits, verbosity: 2 } }, 'manager');
  for (const policy of POLICIES) await create(policy);
  await rig.patch('Authorino', 'authorino', { spec: { logLevel: 'debug' } }, { manager: 'kubectl-edit' });
  await rig.patch(
    'ConfigMap',
    'dns-operator-controller-env',
    { data: { PROVIDER: 'aws' } },
    { manager: 'kubectl-edit' },
  );
  await eventually('the old install to be ready', async () => {
    const deployments = await rig.list('Deployment', NS);
    const claimed = (await rig.get('Limitador', 'limitador')).spec.metricLabelsDefault;
    const available = deployments.filter(({ status }) => status.availableReplicas).map(({ metadata }) => metadata.name);
    if (claimed && available.length === 6) return true;
    throw new Error(`Limitador is ${claimed ? '' : 'not '}claimed, and these are available: ${available.join(', ')}`);
  });
  // The edit of the log level replaces Authorino's pod, and `precious` must not see one that is on its way out.
  await eventually("Authorino's rollout to end", async () => {
    const pods = (await rig.list('Pod', NS)).filter(({ metadata }) => metadata.labels.operand === 'authorino');
    return pods.length === 1 && isReady(pods[0]) && pods[0].spec.containers[0].args[0].includes('debug');
  });
}

/** What no migration may change. */
export async function precious(rig: Rig): Promise<Record<string, unknown>> {
  const resources = (
    await Promise.all(
      ['AuthPolicy', 'RateLimitPolicy', 'Kuadrant', 'Authorino', 'Limitador'].map((kind) => rig.list(kind)),
    )
  ).flat();
  const headers = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };
  const crds = (await rig.cp.request('GET', pathOf('CustomResourceDefinition'), undefined, { headers })).body.items;
  const pods = (await rig.list('Pod', NS)).filter(({ metadata }) => metadata.labels.operand);
  return Object.fromEntries([
    ...resources.map(({ kind, metadata, spec }) => [
      `${kind} ${metadata.name}`,
      { uid: metadata.uid, spec, deleted: metadata.deletionTimestamp },
    ]),
    ...[...crds, ...pods, await rig.get('Namespace', NS)].map(({ metadata }) => [
      metadata.name,
      metadata.uid + (metadata.deletionTimestamp ?? ''),
    ]),
  ]);
}
