import fc from 'fast-check';
import { matches, parseSelector } from '../../src/core/selector';
import { admitsKuadrant } from '../../src/components/authorino/selector';
import { find, manifestsOf } from '../support/stack';
import { alone, containerOf, direct, namesOf, ofKind, permissionsOf, podOf } from './support';

const deploymentOf = (options?: object): any => find(direct('authorino', options), 'Deployment');
const portsOf = (options: object, service: string): object =>
  Object.fromEntries(
    find(direct('authorino', options), 'Service', service).spec.ports.map((p: any) => [p.name, [p.port, p.targetPort]]),
  );
const tls = { enabled: true, certSecretRef: { name: 'cert' } };

/** Each field of the resource that becomes an argument. */
const FIELDS: [object, string[]][] = [
  [{}, []],
  [{ clusterWide: false }, ['--watch-namespace=kuadrant-system']],
  [{ replicas: 1 }, []],
  [{ replicas: 2 }, ['--enable-leader-election']],
  [{ authConfigLabelSelectors: 'a=b,!c' }, ['--auth-config-label-selector=a=b,!c']],
  [{ secretLabelSelectors: 'a in (b)' }, ['--secret-label-selector=a in (b)']],
  [{ supersedingHostSubsets: true }, ['--allow-superseding-host-subsets']],
  [{ supersedingHostSubsets: false }, []],
  [{ logLevel: 'debug', logMode: 'development' }, ['--log-level=debug', '--log-mode=development']],
  [{ evaluatorCacheSize: 5 }, ['--evaluator-cache-size=5']],
  [{ listener: { ports: { grpc: 9000, http: 0 } } }, ['--ext-auth-grpc-port=9000', '--ext-auth-http-port=0']],
  [{ listener: { timeout: 0 } }, ['--timeout=0']],
  [{ listener: { maxHttpRequestBodySize: 1024 } }, ['--max-http-request-body-size=1024']],
  [{ listener: { tls } }, ['--tls-cert=/etc/ssl/certs/tls.crt', '--tls-cert-key=/etc/ssl/private/tls.key']],
  [{ listener: { tls: { ...tls, enabled: false } } }, []],
  [{ oidcServer: { port: 9001 } }, ['--oidc-http-port=9001']],
  [
    { oidcServer: { tls } },
    ['--oidc-tls-cert=/etc/ssl/certs/oidc.crt', '--oidc-tls-cert-key=/etc/ssl/private/oidc.key'],
  ],
  [
    { tracing: { endpoint: 'rpc://otel:4317', tags: { b: '2', a: '1' }, insecure: true } },
    [
      ...['--tracing-service-endpoint=rpc://otel:4317', '--tracing-service-tag=a=1', '--tracing-service-tag=b=2'],
      '--tracing-service-insecure',
    ],
  ],
  [{ tracing: { endpoint: '', tags: { a: '1' }, insecure: true } }, []],
  [{ metrics: { port: 9002, deep: true } }, ['--deep-metrics-enabled', '--metrics-addr=:9002']],
  [{ healthz: { port: 9003 } }, ['--health-probe-addr=:9003']],
];

test.each(FIELDS)('%j goes to the resource as it is, and in direct mode gives %j', (field, args) => {
  const options = { clusterWide: true, ...field };
  expect(find(manifestsOf(alone('authorino', 'operator', options)), 'Authorino').spec).toMatchObject(options);
  expect(containerOf(deploymentOf(options)).args ?? []).toEqual(args);
});

describe('direct mode', () => {
  test.each([
    [{ listener: { port: 9000 } }, ['--ext-auth-grpc-port=9000']],
    [{ listener: { port: 9000, ports: { grpc: 9001 } } }, ['--ext-auth-grpc-port=9001']],
    [{ autoscaling: { maxReplicas: 3 } }, ['--enable-leader-election']],
    [{ kubeClient: { qps: 50, burst: 80 } }, ['--kube-client-qps=50', '--kube-client-burst=80']],
    [
      { logRedact: { addFields: ['a', 'b'], removeFields: ['c'], addHeaders: ['d'], removeHeaders: ['e'] } },
      ['add-field=a', 'add-field=b', 'remove-field=c', 'add-header=d', 'remove-header=e'].map(
        (f) => `--log-redact-${f}`,
      ),
    ],
  ])('%j gives %j', (options, args) => {
    expect(containerOf(deploymentOf({ clusterWide: true, ...options })).args).toEqual(args);
  });

  test("has the operator's names, selector and defaults, and no operator", () => {
    const manifests = direct('authorino', { name: 'edge' });
    const deployment = find(manifests, 'Deployment', 'edge');
    expect(namesOf(manifests, 'Deployment')).toEqual(['edge']);
    expect(namesOf(manifests, 'CustomResourceDefinition')).toEqual(['authconfigs.authorino.kuadrant.io']);
    expect(namesOf(manifests, 'Service')).toEqual([
      'edge-authorino-authorization',
      'edge-authorino-oidc',
      'edge-controller-metrics',
    ]);
    const selector = { 'control-plane': 'controller-manager', 'authorino-resource': 'edge' };
    expect(deployment.spec).toMatchObject({ replicas: 1, selector: { matchLabels: selector } });
    expect(podOf(deployment).serviceAccountName).toBe('edge-authorino');
    expect(containerOf(deployment)).toMatchObject({ name: 'authorino', imagePullPolicy: 'Always' });
    expect(containerOf(deployment).command).toBeUndefined();
    expect(find(manifests, 'Service', 'edge-controller-metrics').metadata.labels).toMatchObject({
      ...selector,
      'app.kubernetes.io/component': 'metrics',
      'app.kubernetes.io/part-of': 'authorino',
    });
  });

  test('image, imagePullPolicy and replicas', () => {
    const deployment = deploymentOf({ image: 'own.example/a:1', imagePullPolicy: 'Never', replicas: 0 });
    expect(containerOf(deployment)).toMatchObject({ image: 'own.example/a:1', imagePullPolicy: 'Never' });
    expect(deployment.spec.replicas).toBe(0);
  });

  test('the Services and probes follow the ports, and 0 turns one off', () => {
    const authorization = 'authorino-authorino-authorization';
    expect(portsOf({}, authorization)).toEqual({ grpc: [50051, 50051], http: [5001, 5001] });
    expect(portsOf({ listener: { ports: { grpc: 9000, http: 0 } } }, authorization)).toEqual({ grpc: [9000, 9000] });
    expect(portsOf({}, 'authorino-authorino-oidc')).toEqual({ http: [8083, 8083] });
    expect(portsOf({ oidcServer: { port: 9001 } }, 'authorino-authorino-oidc')).toEqual({ http: [9001, 9001] });
    expect(portsOf({ metrics: { port: 9002 } }, 'authorino-controller-metrics')).toEqual({ http: [9002, 9002] });
    expect(namesOf(direct('authorino', { oidcServer: { port: 0 } }), 'Service')).not.toContain(
      'authorino-authorino-oidc',
    );
    expect(containerOf(deploymentOf({ healthz: { port: 9003 } }))).toMatchObject({
      livenessProbe: { httpGet: { path: '/healthz', port: 9003 } },
      readinessProbe: { httpGet: { path: '/readyz', port: 9003 } },
    });
  });

  test('reads Secrets in its own namespace only, unless it is cluster-wide', () => {
    const [local, wide] = [false, true].map((clusterWide) => {
      const manifests = direct('authorino', { clusterWide });
      return permissionsOf(manifests, find(manifests, 'ServiceAccount'));
    });
    expect(local!.filter((permission) => permission.startsWith('*'))).toEqual([
      '*: create authentication.k8s.io/tokenreviews',
      '*: create authorization.k8s.io/subjectaccessreviews',
    ]);
    expect(local).toEqual(
      expect.arrayContaining(['kuadrant-system: watch /secrets', 'kuadrant-system: create /events']),
    );
    expect(wide).toContain('*: watch /secrets');
  });

  test('mounts certificates as single files', () => {
    const deployment = deploymentOf({ listener: { tls }, oidcServer: { tls: { certSecretRef: { name: 'other' } } } });
    expect(podOf(deployment).volumes).toEqual([
      { name: 'tls-cert', secret: { secretName: 'cert' } },
      { name: 'oidc-cert', secret: { secretName: 'other' } },
    ]);
    expect(containerOf(deployment).volumeMounts.map((m: any) => [m.name, m.mountPath, m.subPath])).toEqual([
      ['tls-cert', '/etc/ssl/certs/tls.crt', 'tls.crt'],
      ['tls-cert', '/etc/ssl/private/tls.key', 'tls.key'],
      ['oidc-cert', '/etc/ssl/certs/oidc.crt', 'tls.crt'],
      ['oidc-cert', '/etc/ssl/private/oidc.key', 'tls.key'],
    ]);
  });

  test('projects each volume: ConfigMaps, then Secrets, with the same keys', () => {
    const items = [{ key: 'ca', path: 'ca.crt', mode: 256 }];
    const volume = { name: 'ca', mountPath: '/ca', secrets: ['s'], configMaps: ['c', 'd'], items };
    const deployment = deploymentOf({ volumes: { items: [volume], defaultMode: 288 } });
    const sources = [...['c', 'd'].map((name) => ({ configMap: { name, items } })), { secret: { name: 's', items } }];
    expect(podOf(deployment).volumes).toEqual([{ name: 'ca', projected: { sources, defaultMode: 288 } }]);
    expect(containerOf(deployment).volumeMounts).toEqual([{ name: 'ca', mountPath: '/ca' }]);
  });

  test("a probe keeps our other fields, and the user's handler replaces ours", () => {
    const container = containerOf(
      deploymentOf({ livenessProbe: { periodSeconds: 3 }, readinessProbe: { tcpSocket: { port: 50051 } } }),
    );
    expect(container.livenessProbe).toMatchObject({ periodSeconds: 3, httpGet: { path: '/healthz' } });
    expect(container.readinessProbe).toMatchObject({ tcpSocket: { port: 50051 }, periodSeconds: 10 });
    expect(container.readinessProbe.httpGet).toBeUndefined();
  });

  test('an autoscaler alone decides the number of pods', () => {
    const manifests = direct('authorino', { replicas: 2, autoscaling: { maxReplicas: 5 } });
    expect(find(manifests, 'Deployment').spec.replicas).toBeUndefined();
    expect(find(manifests, 'HorizontalPodAutoscaler').spec).toMatchObject({
      scaleTargetRef: { kind: 'Deployment', name: 'authorino' },
      minReplicas: 2,
      maxReplicas: 5,
    });
  });
});

test.each(['operator', 'direct'] as const)('a Certificate covers the Service and is the one served: %s', (mode) => {
  const certificate = { issuerRef: { name: 'ca', kind: 'ClusterIssuer' }, dnsNames: ['auth.example.com'] };
  const manifests = manifestsOf(
    alone('authorino', mode, { listener: { tls: { certificate } } }, { namespace: 'edge' }),
  );
  const service = 'authorino-authorino-authorization';
  const { spec } = find(manifests, 'Certificate');
  const hosts = ['', '.edge', '.edge.svc', '.edge.svc.cluster.local'].map((suffix) => service + suffix);
  expect(spec).toEqual({ ...certificate, dnsNames: [...hosts, 'auth.example.com'], secretName: `${service}-tls` });
  const served =
    mode === 'direct'
      ? podOf(find(manifests, 'Deployment')).volumes[0].secret.secretName
      : ofKind(manifests, 'Authorino')[0].spec.listener.tls.certSecretRef.name;
  expect(served).toBe(spec.secretName);
});

test("the pattern for selectors that admit Kuadrant's AuthConfigs decides as a parser does", () => {
  const key = fc.constantFrom(
    'kuadrant.io/managed',
    'kuadrant.io/auth',
    'kuadrant.io/auth2',
    'x.kuadrant.io/auth',
    'a',
  );
  const value = fc.constantFrom('true', 'true', 'false', 'untrue', 'true2');
  const set = fc.array(value, { minLength: 1, maxLength: 3 }).map((values) => `(${values.join(', ')})`);
  const term = fc.oneof(
    fc.tuple(fc.constantFrom('', '!'), key),
    fc.tuple(key, fc.constantFrom('=', '==', ' = ', '!=', ' != '), value),
    fc.tuple(key, fc.constantFrom(' in ', ' notin '), set),
  );
  const labels = { 'kuadrant.io/managed': 'true', 'kuadrant.io/auth': 'true' };
  fc.assert(
    fc.property(fc.array(term, { maxLength: 3 }), fc.constantFrom(',', ' , '), (terms, comma) => {
      const selector = terms.map((words) => words.join('')).join(comma);
      return admitsKuadrant(selector) === matches(parseSelector(selector)!, labels);
    }),
    { seed: 7, numRuns: 3000 },
  );
});
