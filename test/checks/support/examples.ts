/** Manifests that fail one check, and the edit that makes them pass it. The reference page shows both. */
export interface Example {
  readonly failing: string;
  readonly mend: readonly [from: string, to: string];
  /** Part of the finding's message. */
  readonly says: string;
}

const object = (apiVersion: string, kind: string, metadata: string, ...rest: string[]): string =>
  [`apiVersion: ${apiVersion}`, `kind: ${kind}`, `metadata: { name: ${metadata} }`, ...rest].join('\n') + '\n';
export const stream = (...documents: string[]): string => documents.join('---\n');

const GATEWAY_API = 'gateway.networking.k8s.io';
const RBAC = 'rbac.authorization.k8s.io';

export const deployment = (name: string, labels: string, selector = `matchLabels: { ${labels} }`): string =>
  object(
    'apps/v1',
    'Deployment',
    name,
    'spec:',
    `  selector: { ${selector} }`,
    `  template: { metadata: { labels: { ${labels} } }, spec: { containers: [{ name: a, image: 'a:1.0.0' }] } }`,
  );
export const service = (name: string, spec: string): string => object('v1', 'Service', name, `spec: { ${spec} }`);
export const pod = (spec: string): string => object('v1', 'Pod', 'api', `spec: { ${spec} }`);
export const gateway = object(
  `${GATEWAY_API}/v1`,
  'Gateway',
  'edge',
  'spec: { listeners: [{ name: https, port: 443 }] }',
);
export const route = (spec: string, name = 'api'): string =>
  object(`${GATEWAY_API}/v1`, 'HTTPRoute', name, `spec: { ${spec} }`);
const gatewayFor = (hostname: string): string => gateway.replace('443', `443, hostname: ${hostname}`);
const routeFor = (hostname: string): string => route(`parentRefs: [{ name: edge }], hostnames: [${hostname}]`);
export const policy = (kind: string, target: string, ...rest: string[]): string =>
  object(
    'kuadrant.io/v1',
    kind,
    'api',
    'spec:',
    `  targetRef: { group: ${GATEWAY_API}, kind: ${target} }`,
    ...rest.map((line) => `  ${line}`),
  );
export const limit = (fields: string, target = 'HTTPRoute, name: api'): string =>
  policy('RateLimitPolicy', target, `limits: { all: { ${fields} } }`);
export const authorino = (name: string, scope: string): string =>
  object(
    'operator.authorino.kuadrant.io/v1beta1',
    'Authorino',
    name,
    `spec: { listener: {}, oidcServer: {}, ${scope} }`,
  );

const crd = (schema = 'type: object'): string =>
  object(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    'widgets.example.com',
    'spec:',
    '  group: example.com',
    '  names: { kind: Widget }',
    `  versions: [{ name: v1, served: true, schema: { openAPIV3Schema: { ${schema} } } }]`,
  );
const widget = object('example.com/v1', 'Widget', 'one');
const namespace = object('v1', 'Namespace', 'shop');
const settings = object('v1', 'ConfigMap', 'settings, namespace: shop');
const swapped = (first: string, second: string) => ({
  failing: stream(first, second),
  mend: [stream(first, second), stream(second, first)] as const,
});
const extended = (failing: string, added: string) => ({ failing, mend: [failing, stream(added, failing)] as const });
const LONG = 'x'.repeat(262_144);

export const EXAMPLES: Readonly<Record<string, Example>> = {
  'unreadable-input': {
    failing: 'apiVersion: v1\nkind: Namespace\nmetadata: { nmae: shop }\n',
    mend: ['nmae', 'name'],
    says: 'is missing',
  },
  'schema-violation': {
    failing: limit('rates: [{ limit: 5, window: 1d }]'),
    mend: ['1d', '24h'],
    says: '"1d" must match',
  },
  'invalid-metadata': {
    failing: object('v1', 'ConfigMap', 'settings, labels: { version: 1.5 }'),
    mend: ['1.5', "'1.5'"],
    says: 'must be a string',
  },
  'removed-api': {
    failing: object('policy/v1beta1', 'PodDisruptionBudget', 'api'),
    mend: ['v1beta1', 'v1'],
    says: 'no longer served',
  },
  'unknown-api': {
    failing: object('v1', 'Deployment', 'api'),
    mend: ['v1', 'apps/v1'],
    says: 'v1 has no kind Deployment',
  },
  'invalid-selector': {
    failing: service('api', 'selector: { matchLabels: { app: api } }'),
    mend: ['{ matchLabels: { app: api } }', '{ app: api }'],
    says: 'takes labels alone',
  },
  'rule-not-evaluated': {
    failing: stream(crd('x-kubernetes-validations: [{ rule: self.kind.rot13() != "" }]'), widget),
    mend: ['rot13', 'trim'],
    says: 'rot13 is not implemented',
  },
  'unknown-kind': { ...extended(widget, crd()), says: 'no CRD is known for Widget.example.com' },
  'gateway-api-field': {
    failing: route('hostname: [example.com]'),
    mend: ['hostname', 'hostnames'],
    says: 'unknown field',
  },
  'selector-overlap': {
    failing: stream(
      deployment('one', 'role: manager, app: one'),
      deployment('two', 'role: manager, app: two'),
      service('webhook', 'selector: { role: manager }'),
    ),
    mend: ['selector: { role: manager }', 'selector: { app: one }'],
    says: 'reaches 2 workloads: Deployment one (app.yaml:1) and Deployment two (app.yaml:8)',
  },
  'selector-matches-none': {
    failing: stream(deployment('api', 'app: api'), service('api', 'selector: { app: apy }')),
    mend: ['apy', 'api'],
    says: 'app=apy matches no pod',
  },
  'authorino-scope-overlap': {
    failing: stream(
      authorino('shared, namespace: auth', 'clusterWide: true'),
      authorino('own, namespace: shop', 'clusterWide: false'),
    ),
    mend: ['clusterWide: true', 'clusterWide: false'],
    says: 'Authorino auth/shared',
  },
  'duplicate-object': {
    failing: stream(settings, settings),
    mend: ['shop', 'blog'],
    says: 'ConfigMap shop/settings (app.yaml:1)',
  },
  'resource-before-crd': {
    ...swapped(widget, crd()),
    says: 'comes before CustomResourceDefinition widgets.example.com',
  },
  'resource-before-namespace': { ...swapped(settings, namespace), says: 'comes before Namespace shop' },
  'secret-made-later': {
    failing: stream(
      pod('volumes: [{ name: key, secret: { secretName: key } }]'),
      object('onepassword.com/v1', 'OnePasswordItem', 'key, annotations: { cdk8s-umbrella/phase: policies }'),
    ),
    mend: ['policies', 'config'],
    says: 'which makes it, comes in policies',
  },
  'crd-not-kept': {
    failing: crd(),
    mend: ['widgets.example.com', 'widgets.example.com, annotations: { helm.sh/resource-policy: keep }'],
    says: 'would delete it',
  },
  'crd-too-big': { failing: crd(`description: ${LONG}`), mend: [LONG, 'A widget.'], says: 'the most is 262144' },
  'missing-target': { ...extended(limit(''), route('')), says: 'HTTPRoute api is not in the input' },
  'missing-listener': {
    failing: stream(gateway, limit('', 'Gateway, name: edge, sectionName: web')),
    mend: ['web', 'https'],
    says: 'no listener named web, only https',
  },
  'missing-gateway': {
    ...extended(route('parentRefs: [{ name: edge }]'), gateway),
    says: 'Gateway edge is not in the input',
  },
  'missing-service': {
    ...extended(route('rules: [{ backendRefs: [{ name: api, port: 80 }] }]'), service('api', 'ports: [{ port: 80 }]')),
    says: 'Service api is not in the input',
  },
  'missing-port': {
    failing: stream(
      service('api', 'ports: [{ port: 80 }]'),
      route('rules: [{ backendRefs: [{ name: api, port: 8080 }] }]'),
    ),
    mend: ['8080', '80'],
    says: 'no port 8080, only 80',
  },
  'missing-service-account': {
    ...extended(pod('serviceAccountName: api'), object('v1', 'ServiceAccount', 'api')),
    says: 'ServiceAccount api is not',
  },
  'missing-role': {
    failing: object(
      `${RBAC}/v1`,
      'RoleBinding',
      'readers',
      `roleRef: { apiGroup: ${RBAC}, kind: ClusterRole, name: viewer }`,
    ),
    mend: ['viewer', 'view'],
    says: 'ClusterRole viewer is not',
  },
  'secret-in-wrong-namespace': {
    failing: stream(
      object('v1', 'Secret', 'client, namespace: shop'),
      policy(
        'AuthPolicy',
        'HTTPRoute, name: api',
        'rules:',
        '  metadata: { user: { uma: { endpoint: https://sso, credentialsRef: { name: client } } } }',
      ),
    ),
    mend: ['shop', 'kuadrant-system'],
    says: "Kuadrant's namespace, kuadrant-system",
  },
  'missing-wasm-pull-secret': {
    ...extended(
      stream(
        pod('containers: [{ env: [{ name: RELATED_IMAGE_WASMSHIM, value: registry.redhat.io/wasm:1 }] }]'),
        gateway,
      ),
      object('v1', 'Secret', 'wasm-plugin-pull-secret'),
    ),
    says: 'needs Secret wasm-plugin-pull-secret',
  },
  'skipped-gateway': {
    failing: stream(
      object(`${GATEWAY_API}/v1`, 'GatewayClass', 'web', 'spec: { controllerName: example.com/proxy }'),
      object(`${GATEWAY_API}/v1`, 'Gateway', 'edge', 'spec: { gatewayClassName: web }'),
      policy('AuthPolicy', 'Gateway, name: edge'),
    ),
    mend: ['example.com/proxy', 'istio.io/gateway-controller'],
    says: 'example.com/proxy, which Kuadrant skips',
  },
  'auth-without-policy': {
    ...extended(limit('counters: [{ expression: auth.identity.sub }]'), policy('AuthPolicy', 'HTTPRoute, name: api')),
    says: 'no AuthPolicy covers HTTPRoute api',
  },
  'invalid-expression': {
    failing: limit("when: [{ predicate: request.method = 'GET' }]"),
    mend: [' = ', ' == '],
    says: 'is not CEL',
  },
  'unusable-expression': {
    failing: policy('AuthPolicy', 'HTTPRoute, name: api', `when: [{ predicate: "requst.path != '/health'" }]`),
    mend: ['requst', 'request'],
    says: 'requests get in with no authentication',
  },
  'unknown-auth-name': {
    failing: policy(
      'AuthPolicy',
      'HTTPRoute, name: api',
      'patterns: { admins: { allOf: [{ selector: auth.identity.group, operator: eq, value: admin }] } }',
      'rules: { authorization: { staff: { patternMatching: { patterns: [{ patternRef: admin }] } } } }',
    ),
    mend: ['patternRef: admin', 'patternRef: admins'],
    says: 'there is no pattern named admin',
  },
  'unquotable-counter': {
    failing: limit(`counters: [{ expression: request.method + "at" + request.host }]`),
    mend: ['"at"', "'at'"],
    says: 'has a double quote',
  },
  'unusable-rate': {
    failing: limit('rates: [{ limit: 10, window: 500ms }]'),
    mend: ['500ms', '1s'],
    says: 'is rounded down to 0s',
  },
  'omittable-value': {
    failing: limit(`counters: [{ expression: "request.headers['x-user']" }]`),
    mend: ['counters:', `when: [{ predicate: "'x-user' in request.headers" }], counters:`],
    says: "a caller can leave out request.headers['x-user']",
  },
  'auth-not-handed-on': {
    failing: stream(
      policy(
        'AuthPolicy',
        'HTTPRoute, name: api',
        'rules: { response: { success: { filters: { identity: { json: { properties: { user: { expression: auth.identity.sub } } } } } } } }',
      ),
      limit('counters: [{ expression: auth.identity.userid }]'),
    ),
    mend: ['identity.userid', 'identity.user'],
    says: 'does not hand on',
  },
  'unwatched-api-key': {
    failing: stream(
      policy(
        'AuthPolicy',
        'HTTPRoute, name: api',
        'rules: { authentication: { keys: { apiKey: { selector: { matchLabels: { app: shop } } } } } }',
      ),
      object('v1', 'Secret', 'alice, namespace: kuadrant-system, labels: { app: shop }'),
    ),
    mend: ['system, labels: { app: shop', 'system, labels: { authorino.kuadrant.io/managed-by: authorino, app: shop'],
    says: 'Authorino does not watch it',
  },
  'misplaced-issuer': {
    failing: stream(
      object('cert-manager.io/v1', 'ClusterIssuer', 'ca'),
      policy('TLSPolicy', 'Gateway, name: edge', 'issuerRef: { name: ca }'),
    ),
    mend: ['issuerRef: { name', 'issuerRef: { kind: ClusterIssuer, name'],
    says: 'there is no Issuer ca',
  },
  'operator-owned-field': {
    failing: stream(
      object('kuadrant.io/v1beta1', 'Kuadrant', 'kuadrant'),
      object('limitador.kuadrant.io/v1alpha1', 'Limitador', 'limitador', 'spec: { limits: [] }'),
    ),
    mend: ['{ limits: [] }', '{}'],
    says: 'written by kuadrant-operator',
  },
  'unattached-route': {
    failing: stream(gatewayFor("'*.example.com'"), routeFor('example.com')),
    mend: ['[example.com]', '[api.example.com]'],
    says: 'whose listener https serves only *.example.com',
  },
  'policy-without-effect': {
    failing: stream(
      gateway,
      routeFor('api.example.com'),
      limit('rates: [{ limit: 5, window: 1m }]'),
      policy(
        'RateLimitPolicy',
        'Gateway, name: edge',
        'overrides: { strategy: atomic, limits: { global: {} } }',
      ).replace('name: api', 'name: edge'),
    ),
    mend: ['atomic', 'merge'],
    says: 'requests get the rules of RateLimitPolicy edge',
  },
  'policies-share-target': {
    failing: stream(
      limit(''),
      limit('').replace('name: api', 'name: more').replace('kind: HTTPRoute, name: api', 'name: api, kind: HTTPRoute'),
    ),
    mend: ['name: api, kind', 'name: www, kind'],
    says: 'has the same target as RateLimitPolicy more',
  },
  'bypassed-policy': {
    failing: stream(gatewayFor('api.example.com'), routeFor("'*.example.com'"), limit('')),
    mend: ["'*.example.com'", 'api.example.com'],
    says: 'served without those policies',
  },
  'open-route': {
    failing: stream(
      gateway.replace('name: edge', 'name: edge, annotations: { cdk8s-umbrella/open-paths: /health }'),
      route('parentRefs: [{ name: edge }], rules: [{ matches: [{ path: { value: /orders } }] }]'),
    ),
    mend: ['/health', "'/health, /orders'"],
    says: 'requests for /orders* get in with no credentials',
  },
  'floating-image-tag': {
    failing: pod("containers: [{ name: api, image: 'example.com:5000/api' }]"),
    mend: ['/api', '/api:1.4.0'],
    says: 'has no tag',
  },
  'pod-security': { failing: pod('hostNetwork: true'), mend: ['true', 'false'], says: 'the pod has hostNetwork' },
  'olm-dependency': {
    failing: object(
      'operators.coreos.com/v1alpha1',
      'ClusterServiceVersion',
      'shop.v1',
      'spec: { customresourcedefinitions: { required: [{ name: widgets.example.com }] } }',
    ),
    mend: ['required', 'owned'],
    says: 'requires widgets.example.com',
  },
  'invalid-stack': {
    failing: object('cdk8s-umbrella.io/v1alpha1', 'KuadrantStack', 'kuadrant', 'spec: { limitador: { replica: 1 } }'),
    mend: ['replica:', 'replicas:'],
    says: 'unknown key',
  },
  'invalid-exemption': {
    failing: object('v1', 'Service', "api, annotations: { exempt.cdk8s-umbrella/selector-overlap: '' }"),
    mend: ["''", 'Shared with the canary'],
    says: 'gives no reason',
  },
};
