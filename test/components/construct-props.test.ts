import { App, Chart, Duration, Size } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { CRDS } from '../../imports/crds';
import * as umbrella from '../../src';
import { AuthPolicy, HttpRoute, KuadrantStack, type KuadrantStackProps, Limitador, TlsPolicy } from '../../src';
import { GATEWAY_SPECS } from '../../src/apis/gateway-api';
import type { Schema } from '../../src/apis/schema';
import { APIS } from '../../scripts/import/apis';
import { stackSchema } from '../../src/components/stack/schema';
import { durationIn, kindIn } from '../../src/options/constructs';
import { TypedResource } from '../../src/policies/typed-resource';
import { find } from '../support/stack';

type Props = umbrella.WithConstructs<KuadrantStackProps>;

const chartIn = (namespace: string): Chart => new Chart(new App(), 'chart', { namespace });
const secretIn = (namespace: string, name: string) =>
  new kplus.Secret(chartIn(namespace), 'secret', { metadata: { name } });

function objectsOf(props: Props): unknown[] {
  const app = new App();
  new KuadrantStack(app, 'stack', { crds: { enabled: false }, ...props });
  return umbrella.buildPlans(app)[0]!.objects.map(({ manifest }) => manifest);
}

describe('props', () => {
  test("a stack's take constructs, and give what their names and texts give", () => {
    const pull = kplus.Secret.fromSecretName(chartIn('x'), 'pull', 'pull');
    const rego = new kplus.ConfigMap(chartIn('a'), 'rego', { metadata: { name: 'rego' } });
    const given = objectsOf({
      imagePullSecrets: [pull],
      kuadrantOperator: {
        dnsDefaultTtl: Duration.minutes(2),
        resources: { limits: { cpu: kplus.Cpu.millis(300), memory: Size.gibibytes(1) } },
        serviceMonitor: { enabled: true, interval: Duration.seconds(90) },
      },
      authorino: { listener: { timeout: Duration.seconds(1.1), maxHttpRequestBodySize: Size.kibibytes(8) } },
      limitador: { storage: { redis: { configSecretRef: secretIn('kuadrant-system', 'redis') } } },
      trustee: {
        tenants: [
          {
            name: 'a',
            secrets: [{ secret: secretIn('a', 'one'), keys: ['k'] }],
            admin: { publicKeySecretRef: { name: secretIn('a', 'admin'), key: 'pem' } },
            resourcePolicy: { configMapRef: { configMap: rego, key: 'p' } },
            certificates: { days: Duration.days(30) },
            limitRange: { max: { cpu: kplus.Cpu.units(8), memory: Size.gibibytes(8) } },
          },
        ],
      },
    });
    const plain = objectsOf({
      imagePullSecrets: ['pull'],
      kuadrantOperator: {
        dnsDefaultTtl: 120,
        resources: { limits: { cpu: '300m', memory: '1Gi' } },
        serviceMonitor: { enabled: true, interval: '1m30s' },
      },
      authorino: { listener: { timeout: 1100, maxHttpRequestBodySize: 8192 } },
      limitador: { storage: { redis: { configSecretRef: { name: 'redis' } } } },
      trustee: {
        tenants: [
          {
            name: 'a',
            secrets: [{ name: 'one', keys: ['k'] }],
            admin: { publicKeySecretRef: { name: 'admin', key: 'pem' } },
            resourcePolicy: { configMapRef: { name: 'rego', key: 'p' } },
            certificates: { days: 30 },
            limitRange: { max: { cpu: '8', memory: '8Gi' } },
          },
        ],
      },
    });
    expect(given).toEqual(plain);
  });

  test("so do a component's and a policy's", () => {
    const chart = chartIn('api');
    new Limitador(chart, 'limits', {
      crds: { enabled: false },
      limits: [{ namespace: 'api', max_value: 1, seconds: Duration.hours(1) }],
      storage: { disk: { persistentVolumeClaim: { resources: { requests: Size.gibibytes(2) } } } },
    });
    const targetRef = umbrella.Gateway.fromName('edge');
    new TlsPolicy(chart, 'tls', { spec: { targetRef, issuerRef: { name: 'ca' }, duration: Duration.days(90) } });
    new HttpRoute(chart, 'route', { spec: { rules: [{ timeouts: { request: Duration.millis(1500) } }] } });
    const http = { url: 'http://x', sharedSecretRef: { name: secretIn('api', 'token'), key: 'k' } };
    new AuthPolicy(chart, 'auth', {
      spec: { targetRef, rules: { metadata: { m: { http, cache: { key: {}, ttl: Duration.minutes(1) } } } } },
    });
    const manifests = chart.toJson();
    expect(find(manifests, 'Limitador').spec).toMatchObject({
      limits: [{ seconds: 3600 }],
      storage: { disk: { persistentVolumeClaim: { resources: { requests: '2Gi' } } } },
    });
    expect(find(manifests, 'TLSPolicy').spec.duration).toBe('2160h');
    expect(find(manifests, 'HTTPRoute').spec.rules[0].timeouts.request).toBe('1s500ms');
    expect(find(manifests, 'AuthPolicy').spec.rules.metadata.m).toEqual({
      http: { url: 'http://x', sharedSecretRef: { name: 'token', key: 'k' } },
      cache: { key: {}, ttl: 60 },
    });
  });

  test.each<[Props, RegExp]>([
    [{ imagePullSecrets: [new kplus.ConfigMap(chartIn('x'), 'c')] }, /was given ConfigMap.*\n.*Give a Secret/],
    [{ kuadrantOperator: { dnsDefaultTtl: Duration.millis(1500) } }, /counts whole seconds, and was given 1.5/],
    [{ dnsOperator: { resources: { limits: { cpu: Size.gibibytes(1) } } } }, /limits.cpu: was given a Size/],
    [{ dnsOperator: { resources: { limits: { memory: kplus.Cpu.units(1) } } } }, /limits.memory: was given a Cpu/],
    [{ trustee: { tenants: [{ name: 'a', https: { secretRef: secretIn('b', 'tls') } }] } }, /tls in namespace b/],
    // @ts-expect-error The types refuse these too.
    [{ dnsOperator: { replicas: Duration.seconds(1) } }, /replicas: is not a time/],
    // @ts-expect-error A namespace is no reference.
    [{ namespace: secretIn('a', 'b') }, /namespace: takes plain data, and was given Secret b/],
  ])('the wrong thing is refused: %#', (props, message) => {
    expect(() => objectsOf(props)).toThrow(message);
  });

  test('every field of every schema that holds a time or refers to a Secret or ConfigMap takes one', () => {
    const missed = new Set<string>();
    const visit = (schema: Schema | undefined, field: string): void => {
      if (!schema || field === 'status') return;
      const text = schema.description ?? '';
      const unit = /\b(milliseconds|seconds)\b/i.exec(text)?.[1]?.toLowerCase();
      const second = durationIn(field, Duration.seconds(1), schema);
      if (schema.type === 'integer' && unit && second !== (unit === 'seconds' ? 1 : 1000)) missed.add(field);
      const isTime = /\bms\b/.test(schema.pattern ?? '') || /such as \d+[hms]\b/.test(text);
      if (schema.type === 'string' && isTime && second !== '1s') missed.add(field);
      const refers = schema.type === 'string' || (schema.items ?? schema).properties?.name;
      if (refers && /^(An? (existing )?|The )(Secret|ConfigMap) /.test(text) && !kindIn(field)) missed.add(field);
      for (const [name, inner] of Object.entries(schema.properties ?? {})) visit(inner, name === 'name' ? field : name);
      visit(schema.items ?? schema.additionalProperties, field);
    };
    const specs = APIS.flatMap(({ versions }) => versions.map(({ schema }) => schema));
    for (const schema of [stackSchema, ...specs, ...Object.values(GATEWAY_SPECS)]) visit(schema, '');
    expect([...missed]).toEqual([]);
  });
});

describe('a role', () => {
  test.each([kplus.Role, kplus.ClusterRole])('can be granted a policy or a kind: %p', (type) => {
    const chart = chartIn('api');
    const spec = { targetRef: HttpRoute.fromName('api') };
    const policy = new AuthPolicy(chart, 'policy', { metadata: { name: 'login' }, spec });
    const role = new type(chart, 'role');
    role.allowRead(policy);
    role.allowUpdate(HttpRoute);
    expect(find(chart.toJson(), role.kind).rules[1].resourceNames ?? []).toEqual([]);
    expect(find(chart.toJson(), role.kind).rules).toMatchObject([
      {
        apiGroups: ['kuadrant.io'],
        resources: ['authpolicies'],
        resourceNames: ['login'],
        verbs: ['get', 'list', 'watch'],
      },
      { apiGroups: ['gateway.networking.k8s.io'], resources: ['httproutes'], verbs: ['update'] },
    ]);
  });

  test("each kind has its CRD's name", () => {
    const kinds = Object.values<any>(umbrella).filter((each) =>
      Object.prototype.isPrototypeOf.call(TypedResource, each),
    );
    const names = kinds.map(({ resourceType, apiGroup }) => `${resourceType}.${apiGroup}`);
    expect(names).toContain('authpolicies.kuadrant.io');
    expect(CRDS.map(({ name }) => name)).toEqual(
      expect.arrayContaining(names.filter((name) => !name.endsWith('.k8s.io'))),
    );
  });
});
