import type { ControlPlane } from '../../support/control-plane';
import { eventually } from '../../support/processes';
import { imagesFor, programOf } from './kuadrant';
import { type Pod, startPod } from './pod';
import { dataOf } from './volumes';

export interface Node {
  /** The running pods of a program, oldest first. */
  podsOf(program: string): Pod[];
  /** The running pods that have these labels, and have not been deleted. */
  selectedBy(labels: Record<string, string>): Pod[];
  /** How many pods of a program have been deleted and still run. */
  ending(program: string): number;
  /** How many pods of a program have been started in all. */
  started(program: string): number;
  stop(): Promise<void>;
}

interface Entry {
  readonly program: string;
  readonly configMaps: string[];
  readonly starting: Promise<Pod>;
  labels: Record<string, string>;
  pod?: Pod;
  /** Whether the cluster has deleted it. */
  gone?: boolean;
  stopping?: Promise<void>;
}

const stop = (entry: Entry) => (entry.stopping ??= entry.starting.then((pod) => pod.stop()));

/** As the kubelet does, this lets each container's preStop hook finish first. */
async function terminate(entry: Entry, containers: readonly any[]): Promise<void> {
  const pod = await entry.starting;
  const hooks = containers.map(
    ({ name, lifecycle }) => lifecycle?.preStop && pod.exec(name, lifecycle.preStop.exec.command),
  );
  await Promise.allSettled(hooks);
  await stop(entry);
}

/** Really runs every pod of these programs that the cluster creates, for as long as the cluster has it. */
export function startNode(cluster: ControlPlane, programs: readonly string[]): Node {
  const pods = new Map<string, Entry>();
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
    if (known) known.labels = metadata.labels;
    if (type === 'DELETED' && known && !known.gone) {
      known.gone = true;
      void terminate(known, containers);
    } else if (type !== 'DELETED' && !known && programs.includes(program)) {
      const configMaps = (spec.volumes ?? []).map(({ configMap }: any) => `${metadata.namespace}/${configMap?.name}`);
      const entry = { program, configMaps, labels: metadata.labels, starting: start(deployment) };
      pods.set(metadata.uid, entry);
      void entry.starting.then((pod) => Object.assign(entry, { pod }));
    }
  });

  const of = (program: string) => [...pods.values()].filter((entry) => entry.program === program);
  const running = (entries: Entry[]) => entries.flatMap(({ pod, gone }) => (pod && !gone ? [pod] : []));
  return {
    podsOf: (program) => running(of(program)),
    selectedBy: (wanted) =>
      running(
        [...pods.values()].filter(({ labels }) => Object.keys(wanted).every((key) => labels[key] === wanted[key])),
      ),
    ending: (program) => of(program).filter(({ gone, stopping }) => gone && !stopping).length,
    started: (program) => of(program).length,
    async stop() {
      stopWatching();
      stopRefreshing();
      await Promise.all([...pods.values()].filter(({ stopping }) => !stopping).map(stop));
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
