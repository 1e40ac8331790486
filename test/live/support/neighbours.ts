import type { ControlPlane } from '../../support/control-plane';

const GATEWAY_API = '/apis/gateway.networking.k8s.io/v1';
const CERT_MANAGER = '/apis/cert-manager.io/v1';
const CONTROLLER = 'istio.io/gateway-controller';

/** The add-ons' pods do not run, so the API server must not call their webhooks. */
export const WITHOUT_WEBHOOKS = ['--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook'];

function conditions({ metadata }: any, ...types: string[]) {
  const fixed = { status: 'True', message: '', lastTransitionTime: metadata.creationTimestamp };
  return types.map((type) => ({ type, reason: type, observedGeneration: metadata.generation, ...fixed }));
}

/** The status that Istio and cert-manager would report, by collection. */
const STATUS: [string, string, (object: any) => object][] = [
  [GATEWAY_API, 'gatewayclasses', (gatewayClass) => ({ conditions: conditions(gatewayClass, 'Accepted') })],
  [
    GATEWAY_API,
    'gateways',
    (gateway) => ({
      // A documentation address: it goes into DNS records, and nothing connects to it.
      addresses: [{ type: 'IPAddress', value: '192.0.2.1' }],
      conditions: conditions(gateway, 'Accepted', 'Programmed'),
      listeners: gateway.spec.listeners.map(({ name }: any) => ({
        name,
        attachedRoutes: 1,
        supportedKinds: [{ kind: 'HTTPRoute' }],
        conditions: conditions(gateway, 'Accepted', 'Programmed'),
      })),
    }),
  ],
  [
    GATEWAY_API,
    'httproutes',
    (route) => ({
      parents: route.spec.parentRefs.map((parentRef: object) => ({
        parentRef,
        controllerName: CONTROLLER,
        conditions: conditions(route, 'Accepted', 'ResolvedRefs'),
      })),
    }),
  ],
  [CERT_MANAGER, 'certificates', (certificate) => ({ conditions: conditions(certificate, 'Ready') })],
  [CERT_MANAGER, 'clusterissuers', (issuer) => ({ conditions: conditions(issuer, 'Ready') })],
];

/** Stands in for the controllers of Gateway API and cert-manager, and gives what stops it. */
export function reportStatus(cluster: ControlPlane): () => void {
  const stops = STATUS.map(([api, plural, statusOf]) =>
    cluster.api.watch(`${api}/${plural}`, (type, object) => {
      const { namespace, name } = object.metadata;
      const path = `${api}${namespace ? `/namespaces/${namespace}` : ''}/${plural}/${name}/status`;
      if (type !== 'ADDED') return;
      const report = () => cluster.request('PATCH', path, { status: statusOf(object) }).catch(() => undefined);
      // Issuing takes time. kuadrant-operator can miss a certificate that is ready within the same reconciliation.
      setTimeout(report, plural === 'certificates' ? 8000 : 0).unref();
    }),
  );
  return () => stops.forEach((stop) => stop());
}

const createIstioClass = (cluster: ControlPlane) =>
  cluster.request('POST', `${GATEWAY_API}/gatewayclasses`, {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'GatewayClass',
    metadata: { name: 'istio' },
    spec: { controllerName: CONTROLLER },
  });

/** Makes the GatewayClass once istiod is installed, as istiod does. Gives what stops it. */
export function simulateIstioClass(cluster: ControlPlane): () => void {
  return cluster.api.watch('/apis/apps/v1/namespaces/istio-system/deployments', (type) => {
    if (type === 'ADDED') createIstioClass(cluster).catch(() => undefined);
  });
}

/** Installs the CRDs of Gateway API, Istio and cert-manager, and stands in for their controllers until stopped. */
export async function startNeighbours(cluster: ControlPlane): Promise<() => void> {
  await cluster.installNeighbours(
    'gateway-api',
    'cert-manager',
    'istio/envoyfilters',
    'istio/wasmplugins',
    'istio/peerauthentications',
    'prometheus-operator',
  );
  const stop = reportStatus(cluster);
  await createIstioClass(cluster);
  await cluster.request('POST', `${CERT_MANAGER}/clusterissuers`, {
    apiVersion: 'cert-manager.io/v1',
    kind: 'ClusterIssuer',
    metadata: { name: 'letsencrypt' },
    spec: { selfSigned: {} },
  });
  return stop;
}
