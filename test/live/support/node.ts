import type { ControlPlane } from '../../support/control-plane';
import { eventually } from '../../support/processes';
import { imagesFor, programOf } from './kuadrant';
import { type Pod, startPod } from './pod';
import { dataOf } from './volumes';

export interface Node {
  /** The running pods of a program, oldest first. */
  podsOf(program: string): Pod[];
  /** How many pods of a program have been started in all. */
  started(program: string): number;
  stop(): Promise<void>;
}

/** Really runs every pod of these programs that the cluster creates, for as long as the cluster has it. */
export function startNode(cluster: ControlPlane, programs: readonly string[]): Node {
  const pods = new Map<
    string,
    { program: string; configMaps: string[]; starting: Promise<Pod>; pod?: Pod; gone?: boolean }
  >();
  const mounted = async (namespace: string) => {
    const list = async (kind: string) =>
      (await cluster.request('GET', `/api/v1/namespaces/${namespace}/${kind.toLowerCase()}s`)).body.items.map(
        (item: any) => ({ ...item, kind }),
      );
    return [...(await list('ConfigMap')), ...(await list('Secret'))];
  };

  async function start(deployment: any): Promise<Pod> {
    // As the kubelet does, this waits for a ConfigMap that an operator makes after the Deployment.
    const objects = await eventually(`the volumes of ${deployment.metadata.name}`, async () => {
      const found = await mounted(deployment.metadata.namespace);
      for (const { configMap } of deployment.spec.template.spec.volumes ?? []) {
        if (configMap) dataOf(found, 'ConfigMap', configMap.name, configMap.optional);
      }
      return found;
    });
    return startPod({ deployment, objects, images: imagesFor(deployment), cluster });
  }

  let refreshed = Promise.resolve();
  const stopRefreshing = cluster.api.watch('/api/v1/configmaps', (type, { metadata: { name, namespace } }) => {
    if (type !== 'MODIFIED') return;
    for (const entry of pods.values()) {
      if (entry.gone || !entry.configMaps.includes(`${namespace}/${name}`)) continue;
      refreshed = refreshed
        .then(async () => {
          const [pod, objects] = [await entry.starting, await mounted(namespace)];
          if (!entry.gone) pod.update(objects);
        })
        .catch(() => undefined);
    }
  });

  const stopWatching = cluster.api.watch('/api/v1/pods', (type, { metadata, spec }) => {
    // The API server adds a token volume, which `startPod` makes in its own way.
    const own = ({ name }: any) => !name.startsWith('kube-api-access-');
    const containers = spec.containers.map((one: any) => ({ ...one, volumeMounts: one.volumeMounts?.filter(own) }));
    const deployment = {
      metadata,
      spec: { template: { spec: { ...spec, containers, volumes: spec.volumes?.filter(own) } } },
    };
    const program = programOf(deployment);
    const known = pods.get(metadata.uid);
    if (type === 'DELETED' && known && !known.gone) {
      known.gone = true;
      void known.starting.then((pod) => pod.stop());
    } else if (type !== 'DELETED' && !known && programs.includes(program)) {
      const configMaps = (spec.volumes ?? []).map(({ configMap }: any) => `${metadata.namespace}/${configMap?.name}`);
      const entry = { program, configMaps, starting: start(deployment) };
      pods.set(metadata.uid, entry);
      void entry.starting.then((pod) => Object.assign(entry, { pod }));
    }
  });

  const of = (program: string) => [...pods.values()].filter((entry) => entry.program === program);
  return {
    podsOf: (program) => of(program).flatMap(({ pod, gone }) => (pod && !gone ? [pod] : [])),
    started: (program) => of(program).length,
    async stop() {
      stopWatching();
      stopRefreshing();
      await Promise.all(
        [...pods.values()].filter(({ gone }) => !gone).map(async ({ starting }) => (await starting).stop()),
      );
    },
  };
}

/** The requests of ServiceAccounts outside kube-system that the API server refused. */
export function forbidden(cluster: ControlPlane): string[] {
  const refused = cluster
    .auditLog()
    .filter(
      ({ user, responseStatus }) =>
        responseStatus?.code === 403 && /^system:serviceaccount:(?!kube-)/.test(user.username),
    )
    .map(({ user, verb, requestURI }) => `${user.username} ${verb} ${requestURI.split('?')[0]}`);
  return [...new Set(refused)];
}

/** Applies manifests server-side in their order, with the CRDs served before the rest. */
export async function applyAll(cluster: ControlPlane, manifests: readonly any[], ...flags: string[]): Promise<void> {
  const apply = (items: readonly any[]) =>
    cluster.kubectl(['apply', '--server-side', ...flags, '-f', '-'], {
      input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    });
  const crds = manifests.filter(({ kind }) => kind === 'CustomResourceDefinition');
  if (crds.length > 0) await apply(crds).then(() => cluster.installCrds(crds));
  await apply(manifests.filter((manifest) => !crds.includes(manifest)));
}
