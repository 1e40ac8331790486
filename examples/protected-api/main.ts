// Kuadrant, and one API behind it: a gateway with TLS and DNS, a route, API keys and a rate limit for each user.
// It needs a ClusterIssuer, and Gateway API, Istio and cert-manager, which `addons` can bring. See docs/guides/policies.md.
import { App } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  AuthPolicy,
  DnsPolicy,
  Gateway,
  HttpRoute,
  KuadrantStack,
  RateLimitPolicy,
  Resource,
  StableChart,
  TlsPolicy,
} from 'cdk8s-umbrella';

const app = new App();
const stack = new KuadrantStack(app, 'kuadrant');

const namespace = 'toystore';
const hostname = 'api.toystore.example.com';
// Each object is named after its id, so renaming the stack or the chart replaces no policy.
// To keep objects that were deployed from a plain Chart, set their metadata.name first: see docs/guides/policies.md#names.
const chart = new StableChart(stack, 'toystore', { namespace });
new Resource(chart, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });

const restricted = {
  capabilities: { drop: [kplus.Capability.ALL] },
  seccompProfile: { type: kplus.SeccompProfileType.RUNTIME_DEFAULT },
};
// A selector cannot be changed, and the default one is made from the ids of the stack and the chart.
const labels = { app: 'toystore' };
const deployment = new kplus.Deployment(chart, 'api', {
  metadata: { name: 'toystore' },
  podMetadata: { labels },
  select: false,
  containers: [{ image: 'registry.example.com/toystore:1.0.0', portNumber: 8080, securityContext: restricted }],
});
deployment.select(kplus.LabelSelector.of({ labels }));
const service = new kplus.Service(chart, 'service', { metadata: { name: 'toystore' }, ports: [{ port: 8080 }] });
service.selectLabel('app', labels.app);

const gateway = new Gateway(chart, 'gateway', {
  metadata: { name: 'public' },
  spec: {
    gatewayClassName: 'istio',
    listeners: [
      { name: 'https', hostname, port: 443, protocol: 'HTTPS', tls: { certificateRefs: [{ name: 'toystore-tls' }] } },
    ],
  },
});

new TlsPolicy(chart, 'tls', {
  spec: { targetRef: gateway, issuerRef: { group: 'cert-manager.io', kind: 'ClusterIssuer', name: 'letsencrypt' } },
});

new DnsPolicy(chart, 'dns', {
  spec: { targetRef: gateway, providerRefs: [kplus.Secret.fromSecretName(chart, 'dns-provider', 'aws-credentials')] },
});

const route = new HttpRoute(chart, 'route', {
  metadata: { name: 'toystore' },
  spec: {
    parentRefs: [gateway.listener('https')],
    hostnames: [hostname],
    rules: [{ matches: [{ path: { type: 'PathPrefix', value: '/toys' } }], backendRefs: [service] }],
  },
});

AuthPolicy.apiKey(chart, 'auth', { targetRef: route, keyLabels: { app: 'toystore' } });
RateLimitPolicy.perUser(chart, 'limit', { targetRef: route, limit: 100, window: '1m' });

app.synth();
