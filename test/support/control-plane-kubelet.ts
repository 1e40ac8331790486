import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from './control-plane-api';

const NODE = 'fake';

/** A Job's pod ends as soon as it has started: well, unless an image has "failing" in its name. */
function endOf(pod: any, running: any) {
  const fails = pod.spec.containers.some((container: any) => container.image.includes('failing'));
  const terminated = { exitCode: fails ? 1 : 0, reason: fails ? 'Error' : 'Completed', finishedAt: running.startTime };
  return {
    ...running,
    phase: fails ? 'Failed' : 'Succeeded',
    conditions: running.conditions.map((condition: any) => ({ ...condition, status: 'False' })),
    containerStatuses: running.containerStatuses.map((each: any) => ({ ...each, ready: false, state: { terminated } })),
  };
}

function statusOf(pod: any, address: string) {
  const now = new Date().toISOString().replace(/\.\d+/, '');
  const pulls = (container: any) => !container.image.includes('unpullable');
  const ready = pod.spec.containers.every(pulls);
  return {
    phase: ready ? 'Running' : 'Pending',
    startTime: now,
    podIP: address,
    podIPs: [{ ip: address }],
    conditions: ['ContainersReady', 'Ready'].map((type) => ({
      type,
      status: ready ? 'True' : 'False',
      lastTransitionTime: now,
    })),
    containerStatuses: pod.spec.containers.map((container: any) => ({
      name: container.name,
      image: container.image,
      imageID: '',
      restartCount: 0,
      ready: pulls(container),
      state: pulls(container)
        ? { running: { startedAt: now } }
        : { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${container.image}"` } },
    })),
  };
}

/**
 * Stands in for the scheduler and the kubelet: binds pods to a made-up Node and reports them Ready, with addresses
 * from the range reserved for benchmarks, which nothing connects to. An image with "unpullable" in its name gets
 * ImagePullBackOff, and a Job's pod ends at once. Returns what stops it.
 */
export async function startFakeKubelet(api: Api): Promise<() => void> {
  // EndpointSlices stay empty unless the pod is bound to a Node that exists.
  await api.request('POST', '/api/v1/nodes', { metadata: { name: NODE } });
  const handled = new Set<string>();
  let count = 0;
  let stopped = false;

  async function send(method: string, path: string, body: unknown): Promise<void> {
    while (!stopped) {
      const status = await api.request(method, path, body).then(
        (answer) => answer.status,
        () => 503,
      );
      if (status < 500 && status !== 429 && status !== 403) return;
      await sleep(250, undefined, { ref: false });
    }
  }

  async function handle(pod: any): Promise<void> {
    const { name, namespace, uid, deletionTimestamp } = pod.metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const job = `${uid} ${deletionTimestamp ? 'end' : 'start'}`;
    if (handled.has(job) || (!deletionTimestamp && pod.status?.podIP)) return;
    handled.add(job);
    if (deletionTimestamp) return send('DELETE', path, { gracePeriodSeconds: 0, preconditions: { uid } });
    const address = `198.18.${Math.floor(count / 250) % 250}.${(count++ % 250) + 1}`;
    await send('POST', `${path}/binding`, { metadata: { name }, target: { name: NODE } });
    const status = statusOf(pod, address);
    const ends = status.phase === 'Running' && pod.metadata.ownerReferences?.[0]?.kind === 'Job';
    await send('PATCH', `${path}/status`, { status: ends ? endOf(pod, status) : status });
    // Late enough that the events of these two writes have passed, and cannot start the pod again.
    setTimeout(() => handled.delete(job), 10_000).unref();
  }

  const stopWatching = api.watch('/api/v1/pods', (type, pod) => type !== 'DELETED' && void handle(pod));
  // An overloaded API server can lose an event or refuse a write, which would leave a pod pending for good.
  const resync = setInterval(async () => {
    const pending = await api
      .request('GET', '/api/v1/pods?fieldSelector=status.phase%3DPending')
      .catch(() => undefined);
    for (const pod of pending?.body.items ?? []) void handle(pod);
  }, 5000).unref();
  return () => {
    stopped = true;
    clearInterval(resync);
    stopWatching();
  };
}
