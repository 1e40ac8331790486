import { setTimeout as sleep } from 'node:timers/promises';
import { isReady, KUADRANT_OPERATOR, LIMITADOR_OPERATOR, pathOf, type Rig } from './rig';

export const ownerRef = (owner: any) => ({
  apiVersion: owner.apiVersion,
  kind: owner.kind,
  name: owner.metadata.name,
  uid: owner.metadata.uid,
  controller: true,
  blockOwnerDeletion: true,
});

type Served = Record<string, { by: string; finalizer?: string; conditions?: string[] }>;

const SERVED: Served = {
  Authorino: { by: 'authorino-operator', finalizer: 'authorino.kuadrant.io/finalizer', conditions: ['Ready'] },
  Limitador: { by: LIMITADOR_OPERATOR, conditions: ['Ready'] },
  Kuadrant: { by: KUADRANT_OPERATOR, finalizer: 'kuadrant.io/developerportal', conditions: ['Ready'] },
  RateLimitPolicy: { by: KUADRANT_OPERATOR, conditions: ['Accepted', 'Enforced'] },
  DNSRecord: { by: 'dns-operator-controller-manager', finalizer: 'kuadrant.io/dns-record' },
};

export interface Simulation {
  /** More kinds to report on. */
  readonly kinds?: Served;
  /** The reason for which a resource's conditions are False. It is asked once for each generation. */
  readonly faultOf?: (resource: any) => string | undefined;
}

/**
 * Does what upstream's operators do to ownership, and only while a pod of theirs is ready: finalizers, conditions,
 * the Deployments and the claim that they make, and Kuadrant's hold on the Limitador resource. Returns what stops it.
 */
export function simulateOperators(rig: Rig, { kinds, faultOf }: Simulation = {}): () => Promise<void> {
  const served = { ...SERVED, ...kinds };
  const { api } = rig.cp;
  const seen = new Map<string, any>();
  let [dirty, stopped] = [false, false];
  const watches = ['Pod', ...Object.keys(served)].map((kind) =>
    api.watch(pathOf(kind), (type, object) => {
      if (type === 'DELETED') seen.delete(object.metadata.uid);
      else seen.set(object.metadata.uid, object);
      dirty = true;
    }),
  );
  const applied = new Map<string, string>();
  /** Applies unless that is what it applied last. */
  async function apply(manager: string, object: any): Promise<void> {
    const text = JSON.stringify(object);
    const path = `${pathOf(object.kind, object.metadata.namespace, object.metadata.name)}?fieldManager=${manager}&force=true`;
    if (applied.get(path) === text) return;
    if ((await api.request('PATCH', path, text, { contentType: 'application/apply-patch+yaml' })).status < 300)
      applied.set(path, text);
  }

  async function operand(resource: any): Promise<void> {
    const { namespace } = resource.metadata;
    const name = resource.kind === 'Limitador' ? `limitador-${resource.metadata.name}` : resource.metadata.name;
    const metadata = { name, namespace, ownerReferences: [ownerRef(resource)] };
    const labels = { operand: name };
    const { limits: _limits, metricLabelsDefault: _labels, replicas = 1, ...settings } = resource.spec ?? {};
    // Any change of a setting rolls the pods.
    const args = [
      JSON.stringify(settings, (_key, value) => (JSON.stringify(value) === '{}' ? undefined : value)) ?? '',
    ];
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: 'server', image: settings.image ?? 'server:1', args }] },
    };
    await apply('operator', {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas, selector: { matchLabels: labels }, template },
    });
    if (!settings.storage?.disk || (await rig.get('PersistentVolumeClaim', name, namespace))) return;
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    await rig.create({ kind: 'PersistentVolumeClaim', metadata, spec }, 'operator');
  }

  async function reconcile(resource: any, all: any[]): Promise<void> {
    const { by, finalizer, conditions } = served[resource.kind]!;
    if (!all.some((pod) => pod.kind === 'Pod' && pod.metadata.name.startsWith(`${by}-`) && isReady(pod))) return;
    const { name, namespace, finalizers = [], deletionTimestamp, resourceVersion, generation } = resource.metadata;
    const path = pathOf(resource.kind, namespace, name);
    if (finalizer && finalizers.includes(finalizer) === Boolean(deletionTimestamp)) {
      const next = deletionTimestamp
        ? finalizers.filter((each: string) => each !== finalizer)
        : [...finalizers, finalizer];
      return void (await api.request('PATCH', `${path}?fieldManager=operator`, {
        metadata: { resourceVersion, finalizers: next },
      }));
    }
    if (deletionTimestamp || !conditions) return;
    if (resource.kind === 'Authorino' || resource.kind === 'Limitador') await operand(resource);
    const limitador =
      resource.kind === 'Kuadrant' &&
      all.find((each) => each.kind === 'Limitador' && each.metadata.namespace === namespace);
    if (limitador) {
      const {
        apiVersion,
        kind,
        metadata: { uid },
      } = limitador;
      const metadata = { name: 'limitador', namespace, uid, ownerReferences: [ownerRef(resource)] };
      await apply('kuadrant-operator', { apiVersion, kind, metadata, spec: { metricLabelsDefault: 'descriptors[1]' } });
    }
    const counts = resource.kind !== 'Authorino';
    if (resource.status?.conditions && (!counts || resource.status.observedGeneration === generation)) return;
    const lastTransitionTime = '2026-01-01T00:00:00Z';
    const fault = faultOf?.(resource);
    const status = {
      conditions: conditions.map((type) => ({
        type,
        status: fault ? 'False' : 'True',
        reason: fault ?? type,
        message: fault ?? '',
        lastTransitionTime,
      })),
      ...(counts && { observedGeneration: generation }),
    };
    await api.request('PATCH', `${path}/status?fieldManager=operator`, { status });
  }

  const loop = (async () => {
    for (let round = 0; !stopped; round++) {
      await sleep(30);
      // Like a real controller, it also looks again now and then, in case a write failed.
      if (!dirty && round % 30 > 0) continue;
      dirty = false;
      const all = [...seen.values()];
      for (const resource of all.filter(({ kind }) => kind !== 'Pod'))
        await reconcile(resource, all).catch(() => (dirty = true));
    }
  })();
  return async () => {
    stopped = true;
    watches.forEach((stop) => stop());
    await loop;
  };
}
