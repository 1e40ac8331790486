import { inspect } from 'node:util';
import { BACKEND, ENVOY_CLASS, type GatewayName, HOSTNAME, keyAdvice } from './gateway';

export const API_IMPORTS = `import * as kplus from 'cdk8s-plus-28';
import { AuthPolicy, Gateway, HttpRoute, KuadrantStack, RateLimitPolicy, Resource, StableChart } from 'cdk8s-umbrella';`;

const GATEWAY_CLASS = `new Resource(apis, 'class', {
  apiVersion: 'gateway.networking.k8s.io/v1',
  kind: 'GatewayClass',
  metadata: { name: 'envoy-gateway' },
  spec: ${inspect(ENVOY_CLASS).replaceAll('\n', '\n  ')},
});

`;

/** The gateway and the protected route of an app, in its chart `apis`. */
export function apiConstructs(gateway: GatewayName): string {
  return `new Resource(apis, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'api' } });

// Put your own Service in place of this example.
const labels = { app: 'hello' };
const deployment = new kplus.Deployment(apis, 'deployment', {
  metadata: { name: 'hello' },
  podMetadata: { labels },
  select: false,
  replicas: 1,
  containers: [
    {
      image: '${BACKEND.image}',
      args: ['${BACKEND.command}'],
      portNumber: ${BACKEND.port},
      resources: {},
      securityContext: {
        user: 65532,
        capabilities: { drop: [kplus.Capability.ALL] },
        seccompProfile: { type: kplus.SeccompProfileType.RUNTIME_DEFAULT },
      },
    },
  ],
});
deployment.select(kplus.LabelSelector.of({ labels }));
const service = new kplus.Service(apis, 'hello', { ports: [{ name: 'http', port: 80, targetPort: ${BACKEND.port} }] });
service.selectLabel('app', labels.app);

${gateway === 'envoy-gateway' ? GATEWAY_CLASS : ''}// It serves plain HTTP. Add an HTTPS listener and a TlsPolicy before real keys pass through it.
const gateway = new Gateway(apis, 'gateway', {
  spec: {
    gatewayClassName: '${gateway}',
    listeners: [{ name: 'http', hostname: '${HOSTNAME}', port: 80, protocol: 'HTTP' }],
  },
});

const route = new HttpRoute(apis, 'route', { spec: { parentRefs: [gateway], rules: [{ backendRefs: [service] }] } });

${keyAdvice('//')}
AuthPolicy.apiKey(apis, 'auth', { targetRef: route, keyLabels: labels });
RateLimitPolicy.perUser(apis, 'limit', { targetRef: route, limit: 100, window: '1m' });

`;
}
