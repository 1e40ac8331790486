import { ApiObject, App, JsonPatch, Lazy, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { marksOf } from '../../src/tree/marks';
import * as p from '../../src';
import { chartIn, GATEWAY_GROUP as group, limits, listeners, named, specOf, stackIn } from './support';

function shop() {
  const app = new App();
  const [chart, edge] = [chartIn('shop', app), chartIn('edge', app)];
  const gateway = new p.Gateway(edge, 'gateway', {
    ...named('public'),
    spec: { gatewayClassName: 'istio', listeners },
  });
  const route = new p.HttpRoute(chart, 'route', { ...named('toys'), spec: { rules: [{ name: 'list' }, {}] } });
  const secret = new kplus.Secret(chart, 'secret', named('token'));
  return { app, chart, edge, gateway, route, secret };
}

describe('a target', () => {
  test('may be an object, a section of one, or any ApiObject of the kind', () => {
    const { chart, edge, gateway, route } = shop();
    const foreign = new ApiObject(chart, 'grpc', { apiVersion: `${group}/v1`, kind: 'GRPCRoute', ...named('calls') });
    const policies = [route, route.rule('list'), foreign, gateway.listener('http')].map(
      (targetRef, index) =>
        new p.RateLimitPolicy(index < 3 ? chart : edge, `${index}`, { spec: { targetRef, limits } }),
    );
    expect(policies.map((policy) => specOf(policy).targetRef)).toEqual([
      { group, kind: 'HTTPRoute', name: 'toys' },
      { group, kind: 'HTTPRoute', name: 'toys', sectionName: 'list' },
      { group, kind: 'GRPCRoute', name: 'calls' },
      { group, kind: 'Gateway', name: 'public', sectionName: 'http' },
    ]);
    expect(policies.flatMap((policy) => marksOf(policy)?.external ?? [])).toEqual([]);
  });

  test('is declared external by fromName, and not by being written out', () => {
    const chart = chartIn('shop');
    const plain = { group, kind: 'Gateway', name: 'public', sectionName: 'http' };
    const declared = new p.DnsPolicy(chart, 'a', { spec: { targetRef: p.Gateway.fromName('public').section('http') } });
    const written = new p.DnsPolicy(chart, 'b', { spec: { targetRef: plain } });
    expect([specOf(declared), specOf(written)]).toEqual([{ targetRef: plain }, { targetRef: plain }]);
    expect(marksOf(declared)?.external).toEqual([{ group, kind: 'Gateway', name: 'public', namespace: 'shop' }]);
    expect(marksOf(written)?.external).toBeUndefined();
  });

  test('gives its namespace to a policy that would have none', () => {
    const { app, route } = shop();
    const policy = new p.RateLimitPolicy(chartIn(undefined, app), 'limit', { spec: { targetRef: route, limits } });
    expect(policy.toJson().metadata.namespace).toBe('shop');
  });

  test('in another namespace is an error, and leaves nothing in the tree', () => {
    const { chart, gateway } = shop();
    for (const targetRef of [gateway, p.Gateway.fromName('public', { namespace: 'edge' })]) {
      expect(() => new p.DnsPolicy(chart, 'dns', { spec: { targetRef } })).toThrow(
        'shop/dns: spec.targetRef: Gateway public is in the namespace edge, and this DNSPolicy reaches only its own, shop.\n' +
          '  Set metadata.namespace to edge, or move the Gateway.',
      );
    }
    const policy = new p.DnsPolicy(chart, 'dns', { metadata: { namespace: 'edge' }, spec: { targetRef: gateway } });
    expect(policy.toJson().metadata.namespace).toBe('edge');
  });

  test("may be in another namespace for mcp-gateway's kinds", () => {
    const { chart, edge, gateway, route } = shop();
    const extension = new p.McpGatewayExtension(chart, 'mcp', { spec: { targetRef: gateway.listener('http') } });
    const server = new p.McpServerRegistration(edge, 'server', { spec: { targetRef: route } });
    expect(specOf(extension).targetRef).toEqual({
      group,
      kind: 'Gateway',
      name: 'public',
      namespace: 'edge',
      sectionName: 'http',
    });
    expect(specOf(server).targetRef).toEqual({ group, kind: 'HTTPRoute', name: 'toys', namespace: 'shop' });
  });
});

describe('a route', () => {
  const backendsOf = (route: ApiObject) => specOf(route).rules[0].backendRefs;

  test('names the namespace of a parent or backend only when it is another', () => {
    const { chart, edge, gateway } = shop();
    const near = new kplus.Service(chart, 'near', { ...named('near'), ports: [{ port: 80 }] });
    const far = new kplus.Service(edge, 'far', { ...named('far'), ports: [{ port: 81 }] });
    const route = new p.GrpcRoute(chart, 'calls', {
      spec: {
        parentRefs: [gateway.listener('http'), p.Gateway.fromName('inner')],
        rules: [{ backendRefs: [near, { service: far, weight: 0 }, { name: 'plain', port: 82 }] }],
      },
    });
    expect(specOf(route).parentRefs).toEqual([
      { name: 'public', namespace: 'edge', sectionName: 'http' },
      { name: 'inner' },
    ]);
    expect(backendsOf(route)).toEqual([
      { name: 'near', port: 80 },
      { name: 'far', namespace: 'edge', port: 81, weight: 0 },
      { name: 'plain', port: 82 },
    ]);
  });

  test('takes a port that is bound later, and never picks one of several', () => {
    const chart = chartIn('shop');
    const service = new kplus.Service(chart, 'web', named('web'));
    const route = new p.HttpRoute(chart, 'a', { spec: { rules: [{ backendRefs: [service] }] } });
    const chosen = new p.HttpRoute(chart, 'b', { spec: { rules: [{ backendRefs: [{ service, port: 9090 }] }] } });
    service.bind(80, { name: 'http' });
    expect(backendsOf(route)).toEqual([{ name: 'web', port: 80 }]);
    service.bind(9090, { name: 'metrics' });
    expect(() => route.toJson()).toThrow(/shop\/a: .*backendRefs\[0\]: Service web has the ports 80, 9090\. Name one/);
    expect(backendsOf(chosen)).toEqual([{ name: 'web', port: 9090 }]);
  });
});

describe('a Secret', () => {
  test('takes the form that each field has', () => {
    const { chart, edge, secret } = shop();
    const config = new kplus.ConfigMap(chart, 'config', named('kbs'));
    const kbs = new p.KbsConfig(chart, 'kbs', {
      spec: { kbsAuthSecretName: secret, kbsSecretResources: [secret, 'plain'], kbsConfigMapName: config },
    });
    expect(specOf(kbs)).toEqual({
      kbsAuthSecretName: 'token',
      kbsSecretResources: ['token', 'plain'],
      kbsConfigMapName: 'kbs',
    });

    const metadata = (credentialsRef: any, sharedSecretRef: any) => ({
      a: { uma: { endpoint: 'a', credentialsRef } },
      b: { http: { url: 'b', sharedSecretRef } },
    });
    const auth = new p.AuthConfig(chart, 'auth', {
      spec: { hosts: [], metadata: metadata(secret, { secret, key: 'k' }) },
    });
    expect(specOf(auth).metadata).toEqual(metadata({ name: 'token' }, { name: 'token', key: 'k' }));

    const tls = { name: 'https', port: 443, protocol: 'HTTPS', tls: { certificateRefs: [secret] } };
    const gateway = new p.Gateway(edge, 'tls', { spec: { gatewayClassName: 'istio', listeners: [tls] } });
    expect(specOf(gateway).listeners[0].tls.certificateRefs).toEqual([{ name: 'token', namespace: 'shop' }]);
  });

  test('that cdk8s-plus imported is declared external', () => {
    const chart = chartIn('shop');
    const providerRef = kplus.Secret.fromSecretName(chart, 'aws', 'aws');
    const record = new p.DnsRecord(chart, 'record', { spec: { rootHost: 'a.example.com', providerRef } });
    expect(specOf(record).providerRef).toEqual({ name: 'aws' });
    expect(marksOf(record)?.external).toEqual([{ group: '', kind: 'Secret', name: 'aws', namespace: 'shop' }]);
  });

  test("must be in the namespace of the object, or for an AuthPolicy in Kuadrant's", () => {
    const { edge, gateway, secret } = shop();
    expect(() => new p.DnsPolicy(edge, 'dns', { spec: { targetRef: gateway, providerRefs: [secret] } })).toThrow(
      'edge/dns: spec.providerRefs[0]: Secret token is in the namespace shop',
    );

    const stack = stackIn('kuadrant');
    const policyWith = (namespace: string) => {
      const credentialsRef = new kplus.Secret(stack, `secret-${namespace}`, named('client', namespace));
      const rules = { authentication: { a: { oauth2Introspection: { endpoint: 'a', credentialsRef } } } };
      return new p.AuthPolicy(stack, namespace, {
        ...named('a', 'shop'),
        spec: { targetRef: p.HttpRoute.fromName('a'), rules },
      });
    };
    expect(specOf(policyWith('kuadrant')).rules.authentication.a.oauth2Introspection.credentialsRef).toEqual({
      name: 'client',
    });
    expect(() => policyWith('shop')).toThrow(
      /reads a policy's Secrets from Kuadrant's\.\n {2}Put the Secret in kuadrant\./,
    );
  });
});

test('an issuer is written with its kind, and a ClusterIssuer has no namespace to differ in', () => {
  const { chart, edge, gateway } = shop();
  const issuerRef = new ApiObject(chart, 'issuer', {
    apiVersion: 'cert-manager.io/v1',
    kind: 'ClusterIssuer',
    ...named('acme'),
  });
  const policy = new p.TlsPolicy(edge, 'tls', { spec: { targetRef: gateway, issuerRef } });
  expect(specOf(policy).issuerRef).toEqual({ group: 'cert-manager.io', kind: 'ClusterIssuer', name: 'acme' });
});

test("the portal's kinds refer to one another", () => {
  const { chart, edge, route } = shop();
  const asked = { planTier: 'gold', useCase: 'tests', requestedBy: { userId: 'alice', email: 'alice@example.com' } };
  const product = new p.ApiProduct(chart, 'product', {
    ...named('toys'),
    spec: { targetRef: route, displayName: 'Toys' },
  });
  const key = new p.ApiKey(edge, 'key', {
    ...named('key'),
    spec: { ...asked, apiProductRef: product, secretRef: { name: 'a' } },
  });
  const request = new p.ApiKeyRequest(chart, 'request', {
    ...named('ask'),
    spec: { ...asked, apiProductRef: product, apiKeyRef: key },
  });
  const decision = { approved: true, reviewedBy: 'bob', reviewedAt: '2026-01-01T00:00:00Z' };
  const approval = new p.ApiKeyApproval(chart, 'approval', { spec: { ...decision, apiKeyRequestRef: request } });
  expect(specOf(key).apiProductRef).toEqual({ name: 'toys', namespace: 'shop' });
  expect(specOf(request)).toEqual({
    ...asked,
    apiProductRef: { name: 'toys' },
    apiKeyRef: { name: 'key', namespace: 'edge' },
  });
  expect(specOf(approval)).toEqual({ ...decision, apiKeyRequestRef: { name: 'ask' } });
});

test.each<[string, (it: Record<keyof ReturnType<typeof shop>, any>) => unknown]>([
  [
    'shop/x: spec.targetRef: DNSPolicy cannot refer to HTTPRoute toys here',
    (it) => new p.DnsPolicy(it.chart, 'x', { spec: { targetRef: it.route } }),
  ],
  [
    'cannot refer to a construct that is not one',
    (it) => new p.DnsPolicy(it.chart, 'x', { spec: { targetRef: new Construct(it.chart, 'y') as any } }),
  ],
  [
    'spec.rules[0].backendRefs[0]: HTTPRoute cannot refer to Secret token',
    (it) => new p.HttpRoute(it.chart, 'x', { spec: { rules: [{ backendRefs: [it.secret] }] } }),
  ],
  [
    'spec.hostnames[0]: this field takes plain data',
    (it) => new p.HttpRoute(it.chart, 'x', { spec: { hostnames: [it.secret] } }),
  ],
  [
    'cannot refer to one section of HTTPRoute toys',
    (it) => new p.ApiProduct(it.chart, 'x', { spec: { displayName: '', targetRef: it.route.rule('list') } }),
  ],
  [
    'edge/gateway: spec.listeners: this Gateway has no listener named https.\n  Use one of http.',
    (it) => it.gateway.listener('https'),
  ],
  ['this HTTPRoute has no rule named undefined', (it) => it.route.rule(undefined)],
  [
    "shop/x: targetRef: there is no such prop.\n  The props are spec, metadata. The resource's own",
    (it) => new p.DnsPolicy(it.chart, 'x', { targetRef: it.gateway } as any),
  ],
  ['shop/x: spec: this prop is missing', (it) => new p.DnsRecord(it.chart, 'x', undefined as any)],
  [
    'MCPVirtualServer is not served as v2',
    (it) => new p.McpVirtualServer(it.chart, 'x', { apiVersion: 'v2' as any, spec: { tools: [] } }),
  ],
  ['It takes no scope or id', (it) => p.Gateway.fromName(it.chart, 'x' as any)],
  ['fromName has no option sectionName', () => p.Gateway.fromName('a', { sectionName: 'b' } as any)],
])('refuses with: %s', (message, make) => {
  expect(() => make(shop())).toThrow(message);
});

test('tokens and JSON patches work as on any ApiObject', () => {
  const chart = chartIn('shop');
  const route = new p.HttpRoute(chart, 'route', {
    spec: { hostnames: Lazy.any({ produce: () => ['a.example.com'] }) },
  });
  route.addJsonPatch(JsonPatch.add('/spec/useDefaultGateways', 'All'));
  expect(Testing.synth(chart)[0].spec).toEqual({ hostnames: ['a.example.com'], useDefaultGateways: 'All' });
});

test('plain data passes through, whatever its keys are called', () => {
  const key = fc.constantFrom(
    'secret',
    'service',
    'targetRef',
    'secretName',
    'constructor',
    '__proto__',
    'value',
    'node',
  );
  const data = fc.anything({ key, values: [fc.string(), fc.integer(), fc.boolean()], maxDepth: 4 });
  const property = fc.property(data, (value) => {
    const spec = { hosts: [], response: { unauthorized: { body: { value } } } };
    const config = new p.AuthConfig(chartIn(), 'config', { spec });
    expect(JSON.parse(JSON.stringify(specOf(config)))).toEqual(JSON.parse(JSON.stringify(spec)));
  });
  fc.assert(property, { seed: 7 });
});
