import type { Pod } from './pod';
import type { World } from './world';

/** CoreDNS keeps an answer for up to 30 seconds, and Envoy asks again every 5. */
const LAG = 35_000;

/**
 * Stands in for the DNS name of a headless Service. It reports the loopback ports of the Service's ready pods: first as
 * they are, and from then on each change as late as a gateway can hear of it. Resolves to what stops it.
 */
export async function resolveService(
  { cluster, node }: World,
  { namespace, name, port }: { namespace: string; name: string; port: number },
  report: (ports: number[]) => void,
): Promise<() => void> {
  let selector: Record<string, string> = (
    await cluster.request('GET', `/api/v1/namespaces/${namespace}/services/${name}`)
  ).body.spec.selector;
  const stopWatching = cluster.api.watch(`/api/v1/namespaces/${namespace}/services`, (_type, service) => {
    if (service.metadata.name === name) selector = service.spec.selector;
  });

  // The fake kubelet calls a pod ready before its program listens.
  const [probed, ports] = [new Set<Pod>(), new Map<Pod, number>()];
  const probe = async (pod: Pod) => {
    if (probed.has(pod)) return;
    probed.add(pod);
    await pod.ready();
    ports.set(pod, await pod.port(port));
  };
  const records = () => node.selectedBy(selector).flatMap((pod) => ports.get(pod) ?? []);
  await Promise.all(node.selectedBy(selector).map(probe));
  let [last, stopped] = [records(), false];
  report(last);

  const timer = setInterval(() => {
    for (const pod of node.selectedBy(selector)) probe(pod).catch(() => undefined);
    const now = records();
    if (String(now) !== String(last)) setTimeout(() => stopped || report(now), LAG).unref();
    last = now;
  }, 100);
  return () => {
    stopped = true;
    clearInterval(timer);
    stopWatching();
  };
}
