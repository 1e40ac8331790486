// Times all checks on growing inputs that are already in memory: `npx tsx bench/checks.ts [OBJECTS...]`.
// Growth is linear when the time for each object stays level.
import { runChecks } from '../src/checks';
import type { Subject } from '../src/core/check';

const GATEWAY_API = 'gateway.networking.k8s.io';

/** Sixteen objects that pass every check. With `policies`, four of them are a route and its policies. */
function application(name: string, namespace: string, policies: boolean): object[] {
  const matchLabels = { 'app.kubernetes.io/name': 'api', 'app.kubernetes.io/instance': name };
  const labels = { ...matchLabels, 'app.kubernetes.io/part-of': 'shop', 'app.kubernetes.io/version': '1.0.0' };
  const object = (apiVersion: string, kind: string, body: object, suffix = '') => ({
    apiVersion,
    kind,
    metadata: { name: name + suffix, namespace, labels },
    ...body,
  });
  const container = {
    name: 'api',
    image: 'example.com/api:1.0.0',
    ports: [{ name: 'http', containerPort: 8080 }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const securityContext = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
  const template = {
    metadata: { labels },
    spec: { serviceAccountName: name, securityContext, containers: [container] },
  };
  const targetRef = { group: GATEWAY_API, kind: 'HTTPRoute', name };
  const limits = { user: { rates: [{ limit: 5, window: '1m' }], counters: [{ expression: 'auth.identity.sub' }] } };
  const filters = { identity: { json: { properties: { sub: { expression: 'auth.identity.sub' } } } } };
  const authentication = { sso: { jwt: { issuerUrl: 'https://sso.example.com' } } };
  const rules = { authentication, response: { success: { filters } } };
  const protection = [
    object(`${GATEWAY_API}/v1`, 'Gateway', {
      spec: { gatewayClassName: 'istio', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] },
    }),
    object(`${GATEWAY_API}/v1`, 'HTTPRoute', {
      spec: { parentRefs: [{ name }], rules: [{ backendRefs: [{ name, port: 80 }] }] },
    }),
    object('kuadrant.io/v1', 'AuthPolicy', { spec: { targetRef, rules } }),
    object('kuadrant.io/v1', 'RateLimitPolicy', { spec: { targetRef, limits } }),
  ];
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } },
    object('v1', 'ServiceAccount', {}),
    object('rbac.authorization.k8s.io/v1', 'Role', {}),
    object('rbac.authorization.k8s.io/v1', 'RoleBinding', {
      roleRef: { kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name }],
    }),
    object('apps/v1', 'Deployment', { spec: { selector: { matchLabels }, template } }),
    object('v1', 'Service', { spec: { selector: matchLabels, ports: [{ port: 80, targetPort: 'http' }] } }),
    object('policy/v1', 'PodDisruptionBudget', { spec: { selector: { matchLabels } } }),
    object('networking.k8s.io/v1', 'NetworkPolicy', { spec: { podSelector: { matchLabels } } }),
    ...(policies ? protection : []),
    ...Array.from({ length: policies ? 4 : 8 }, (_, at) => object('v1', 'ConfigMap', { data: { a: 'b' } }, `-${at}`)),
  ];
}

const SHAPES: Record<string, (name: string) => object[]> = {
  'a namespace each': (name) => application(name, name, false),
  'all in one namespace': (name) => application(name, 'shop', false),
  'with policies': (name) => application(name, name, true),
};

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 40_000, 100_000, 160_000];
console.log('| Input | Objects | CPU seconds | µs per object |\n| --- | --- | --- | --- |');
for (const [shape, make] of Object.entries(SHAPES)) {
  for (const [round, size] of [2000, ...sizes].entries()) {
    const manifests = Array.from({ length: size / 16 }, (_, index) => make(`app-${index}`)).flat();
    const objects = manifests.map((manifest) => ({ manifest, location: {} }) as Subject);
    const before = process.cpuUsage();
    const { findings } = runChecks(objects);
    const { user, system } = process.cpuUsage(before);
    const unexpected = findings.find(({ check }) => check !== 'unknown-kind');
    if (unexpected) throw new Error(`The input should pass: ${JSON.stringify(unexpected)}`);
    // The first round loads libraries and warms the compiler.
    if (round === 0) continue;
    const spent = user + system;
    console.log(
      `| ${shape} | ${objects.length} | ${(spent / 1e6).toFixed(2)} | ${(spent / objects.length).toFixed(1)} |`,
    );
  }
}
