import { labelSelector, matches } from '../../src/core/selector';
import { find, manifestsOf, planOf } from '../support/stack';
import { merged } from './leaves';
import { DIRECT, EVERYTHING, MCP, namesOf, ofKind, podOf, REDIS } from './support';

describe('highAvailability', () => {
  const options = { highAvailability: true, limitador: { storage: REDIS } };

  test.each([
    ['operators', { ...EVERYTHING, ...options }, 4],
    ['direct servers', merged(DIRECT, options), 2],
  ])('gives %s two spread pods and a budget', (_name, stack, count) => {
    const manifests = manifestsOf(stack);
    const deployments = ofKind(manifests, 'Deployment').filter(({ metadata }) => !metadata.name.startsWith('mcp'));
    expect(deployments).toHaveLength(count);
    for (const deployment of deployments) {
      const { spec } = find(manifests, 'PodDisruptionBudget', deployment.metadata.name);
      expect([deployment.spec.replicas, spec.maxUnavailable]).toEqual([2, 1]);
      expect(deployment.spec.template.metadata.labels).toMatchObject(spec.selector.matchLabels);
      expect(podOf(deployment).topologySpreadConstraints).toMatchObject([
        { topologyKey: 'kubernetes.io/hostname', labelSelector: spec.selector },
        { topologyKey: 'topology.kubernetes.io/zone', labelSelector: spec.selector },
      ]);
    }
  });

  test('sets what the two resources allow', () => {
    const manifests = manifestsOf(options);
    expect(find(manifests, 'Authorino').spec.replicas).toBe(2);
    expect(find(manifests, 'PodDisruptionBudget', 'authorino').spec.selector).toEqual({
      matchLabels: { 'control-plane': 'controller-manager', 'authorino-resource': 'authorino' },
    });
    expect(find(manifests, 'Limitador').spec).toMatchObject({
      replicas: 2,
      pdb: { maxUnavailable: 1 },
      affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{}, {}] } },
    });
  });

  test.each([{}, { disk: {} }])('leaves one pod where two would be wrong: storage %j', (storage) => {
    const manifests = manifestsOf({ ...EVERYTHING, highAvailability: true, limitador: { storage } });
    expect(Object.keys(find(manifests, 'Limitador').spec).filter((key) => key !== 'storage')).toEqual([]);
    expect(find(manifests, 'Deployment', 'mcp-gateway-controller').spec.replicas).toBe(1);
    expect(namesOf(manifests, 'PodDisruptionBudget')).not.toContain('mcp-gateway-controller');
  });

  test("gives way to a component's own settings", () => {
    const manifests = manifestsOf({
      ...options,
      dnsOperator: { replicas: 1 },
      kuadrantOperator: { replicas: 3, podDisruptionBudget: { enabled: false } },
    });
    expect(find(manifests, 'Deployment', 'kuadrant-operator-controller-manager').spec.replicas).toBe(3);
    expect(namesOf(manifests, 'PodDisruptionBudget').filter((name) => /^(dns|kuadrant)/.test(name))).toEqual([]);
  });
});

describe('networkPolicies', () => {
  const named = (name: string) => ({ 'kubernetes.io/metadata.name': name });
  const CLIENTS = {
    gateway: { namespace: named('gateways'), pod: { app: 'gateway' } },
    prometheus: { namespace: named('monitoring'), pod: { 'app.kubernetes.io/name': 'prometheus' } },
    app: { namespace: named('apps'), pod: { app: 'shop' } },
    neighbour: { namespace: named('kuadrant-system'), pod: { app: 'other' } },
  };
  type Client = keyof typeof CLIENTS;
  /** Every port that any component listens on, and two that none does by default. */
  const PORTS = [80, 5001, 8080, 8081, 8082, 8083, 8181, 9000, 9090, 50051];

  /** The ports of each pod that a client reaches, by Kubernetes' rules. A pod that no policy selects admits all. */
  function reach(options: object, client: Client): Record<string, number[]> {
    const plan = planOf({ networkPolicies: true, ...options });
    const manifests: any[] = plan.objects.map(({ manifest }) => manifest);
    const pods = [
      ...ofKind(manifests, 'Deployment').map(({ metadata, spec }) => ({
        ...metadata,
        podLabels: spec.template.metadata.labels,
      })),
      ...plan.components.flatMap(({ operands = [] }) => operands),
    ];
    const from = CLIENTS[client];
    const selects = (selector: object | undefined, labels: any) => matches(labelSelector(selector ?? {})!, labels);
    const entries = pods.map(({ name, namespace, podLabels }) => {
      const isPeer = ({ namespaceSelector, podSelector }: any) =>
        selects(namespaceSelector ?? { matchLabels: named(namespace) }, from.namespace) &&
        selects(podSelector, from.pod);
      const policies = ofKind(manifests, 'NetworkPolicy').filter(
        ({ metadata, spec }) => metadata.namespace === namespace && selects(spec.podSelector, podLabels),
      );
      const rules = policies
        .flatMap(({ spec }) => spec.ingress)
        .filter(({ from }) => !from?.length || from.some(isPeer));
      const admits = (port: number) =>
        rules.some(({ ports }) => !ports?.length || ports.some((p: any) => p.port === port));
      return [name, policies.length === 0 ? PORTS : PORTS.filter(admits)] as const;
    });
    return Object.fromEntries(entries.filter(([, ports]) => ports.length > 0));
  }

  const inNamespace = (name: string) => [{ namespaceSelector: { matchLabels: named(name) } }];
  const networkPeers = { gateways: inNamespace('gateways'), monitoring: inNamespace('monitoring') };
  const full = { ...EVERYTHING, kuadrantOperator: { components: { developerPortal: { enabled: true } } } };
  const DATA = {
    'kuadrant-operator-controller-manager': [8082, 50051],
    authorino: [8083, 50051],
    'limitador-limitador': [8081],
    'mcp-gateway': [8080, 50051],
  };

  test.each([{}, { resourceNamespace: 'instance' }])('with named peers each has only its own flows: %j', (more) => {
    const options = { ...full, ...more, networkPeers };
    expect(reach(options, 'gateway')).toEqual(DATA);
    expect(reach(options, 'prometheus')).toEqual({
      'kuadrant-operator-controller-manager': [8080],
      'authorino-operator': [8080],
      'limitador-operator-controller-manager': [8080],
      'dns-operator-controller-manager': [8080],
      'mcp-gateway-controller': [8082],
      'mcp-gateway': [9090],
      authorino: [8080],
      'limitador-limitador': [8080],
    });
    expect(reach(options, 'app')).toEqual({});
    expect(reach(options, 'neighbour')).toEqual({});
  });

  test("by default any pod may be a gateway, and only Prometheus reaches metrics and Limitador's API", () => {
    for (const client of ['gateway', 'app', 'neighbour'] as const) expect(reach(full, client)).toEqual(DATA);
    expect(reach(full, 'prometheus')).toMatchObject({
      'authorino-operator': [8080],
      'limitador-limitador': [8080, 8081],
    });
  });

  test("without Kuadrant gateways may use Authorino's HTTP port, and limitadorHttp opens Limitador's", () => {
    const options = { ...DIRECT, networkPeers: { ...networkPeers, limitadorHttp: inNamespace('apps') } };
    expect(reach(options, 'gateway')).toEqual({ authorino: [5001, 8083, 50051], 'limitador-limitador': [8081] });
    expect(reach(options, 'prometheus')).toEqual({ authorino: [8080], 'limitador-limitador': [8080] });
    expect(reach(options, 'app')).toEqual({ 'limitador-limitador': [8080] });
    expect(reach(options, 'neighbour')).toEqual({});
  });

  test('the flows follow the ports', () => {
    const options = merged(DIRECT, {
      authorino: { listener: { ports: { grpc: 9000, http: 0 } }, oidcServer: { port: 0 } },
      limitador: { listener: { grpc: { port: 9000 } } },
    });
    expect(reach(options, 'gateway')).toEqual({ authorino: [9000], 'limitador-limitador': [9000] });
  });

  test('egress stays open, and there are no policies unless asked for', () => {
    const policies = ofKind(manifestsOf({ ...full, networkPolicies: true }), 'NetworkPolicy');
    expect(new Set(policies.flatMap(({ spec }) => spec.policyTypes))).toEqual(new Set(['Ingress']));
    expect(ofKind(manifestsOf(full), 'NetworkPolicy')).toEqual([]);
  });
});

test.each([
  ['gateways', ['gateways']],
  ['kuadrant-system', []],
  [undefined, []],
])('an MCP extension for a Gateway in %s gets grants in %j', (namespace, grants) => {
  const extension = { targetRef: { ...MCP.extension.targetRef, namespace } };
  const manifests = manifestsOf({ mcpGateway: { enabled: true, extension } });
  expect(ofKind(manifests, 'ReferenceGrant').map(({ metadata }) => metadata.namespace)).toEqual(grants);
});

test('each ServiceMonitor selects one Service, which has the port that it scrapes', () => {
  const on = { serviceMonitor: { enabled: true } };
  const operators = { kuadrantOperator: on, dnsOperator: on, mcpGateway: { enabled: true, ...on } };
  const manifests = [
    manifestsOf({ ...operators, authorino: { operator: on }, limitador: { operator: on } }),
    manifestsOf(merged(DIRECT, { authorino: on, limitador: on })),
  ];
  const scraped = manifests.flatMap((all) =>
    ofKind(all, 'ServiceMonitor').map(({ spec }) =>
      ofKind(all, 'Service')
        .filter(({ metadata }) => matches(labelSelector(spec.selector)!, metadata.labels))
        .filter((service) => service.spec.ports.some(({ name }: any) => name === spec.endpoints[0].port)),
    ),
  );
  expect(scraped.map((services) => services.length)).toEqual(Array(7).fill(1));
});
