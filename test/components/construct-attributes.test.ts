import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  buildPlans,
  checkPlan,
  type Component,
  KuadrantStack,
  type KuadrantStackProps,
  TrusteeTenant,
} from '../../src';
import { labelSelector, matches } from '../../src/core/selector';
import { describeWith } from '../support/needs';
import { find } from '../support/stack';
import { chartsOf, tryTemplate } from '../synth/helm/support';
import { DIRECT, ofKind } from './support';

const NO_CRDS = { crds: { enabled: false } };
const OPERATED = 'trustee-operator-system';
const WITH_OPERATORS: KuadrantStackProps = {
  resourceNamespace: 'servers',
  imagePullSecrets: ['pull'],
  mcpGateway: { enabled: true },
  trustee: { operator: { enabled: true }, tenants: [{ name: 'acme' }, { name: OPERATED, mode: 'operator' }] },
};

const stackOf = (props: KuadrantStackProps) => new KuadrantStack(new App(), 'stack', { ...NO_CRDS, ...props });
const planOf = (stack: KuadrantStack) => buildPlans(stack.node.root)[0]!;
const objectsOf = (stack: KuadrantStack): any[] => planOf(stack).objects.map(({ manifest }) => manifest);
const selects = (selector: unknown, labels: Record<string, string>) => matches(labelSelector(selector)!, labels);

interface Pod {
  readonly name: string;
  readonly namespace: string;
  readonly labels: Record<string, string>;
}

function podsOf(stack: KuadrantStack): Pod[] {
  const { objects, components } = planOf(stack);
  const deployments = ofKind(
    objects.map(({ manifest }): any => manifest),
    'Deployment',
  );
  return [
    ...deployments.map(({ metadata, spec }) => ({ ...metadata, labels: spec.template.metadata.labels })),
    ...components.flatMap(({ operands = [] }) => operands.map((each) => ({ ...each, labels: each.podLabels }))),
  ];
}

describe('attributes', () => {
  const [operated, direct] = [stackOf(WITH_OPERATORS), stackOf(DIRECT)];
  const manager = (name: string) => `${name}-controller-manager`;

  test.each<[string, KuadrantStack, Component | undefined, string, string]>([
    [
      manager('kuadrant-operator'),
      operated,
      operated.kuadrantOperator,
      'kuadrant-system',
      manager('kuadrant-operator'),
    ],
    [manager('dns-operator'), operated, operated.dnsOperator, 'kuadrant-system', manager('dns-operator')],
    [manager('trustee-operator'), operated, operated.trusteeOperator, OPERATED, manager('trustee-operator')],
    ['mcp-gateway-controller', operated, operated.mcpGateway, 'kuadrant-system', 'mcp-gateway-controller'],
    ['authorino', operated, operated.authorino, 'servers', 'authorino-authorino'],
    ['limitador-limitador', operated, operated.limitador, 'servers', 'default'],
    ['trustee-deployment', operated, operated.tenant('acme'), 'acme', 'trustee'],
    ['trustee-deployment', operated, operated.tenant(OPERATED), OPERATED, 'default'],
    ['authorino', direct, direct.authorino, 'kuadrant-system', 'authorino-authorino'],
    ['limitador-limitador', direct, direct.limitador, 'kuadrant-system', 'default'],
  ])('describe the pods of %s, and no others: %#', (name, stack, component, namespace, account) => {
    const { podSelector, serviceAccount, services, endpoints } = component!;
    const objects = objectsOf(stack).filter(({ metadata }) => metadata.namespace === namespace);
    const pods = podsOf(stack).filter((pod) => pod.namespace === namespace && selects(podSelector, pod.labels));
    expect([component!.namespace, pods.map((pod) => pod.name)]).toEqual([namespace, [name]]);

    expect([serviceAccount.namespace, serviceAccount.name]).toEqual([namespace, account]);
    if (account !== 'default') expect(find(objects, 'ServiceAccount', account)).toBeDefined();

    const made = planOf(stack).components.find(({ id }) => id === component!.node.path)!.operands ?? [];
    const wanted = [
      ...ofKind(objects, 'Service')
        .filter(({ spec }) => selects({ matchLabels: spec.selector }, pods[0]!.labels))
        .map(({ metadata, spec }) => [metadata.name, spec.ports.map(({ port }: any) => port)]),
      ...made.filter((each) => each.name === name).flatMap((each) => each.services!.map((s) => [s.name, s.ports])),
    ];
    expect(services.map((each) => [each.name, each.ports]).sort()).toEqual(wanted.sort());
    expect(
      Object.values(endpoints)
        .map((each) => each!.address)
        .sort(),
    ).toEqual(services.flatMap(({ host, ports }) => ports.map((port) => `${host}:${port}`)).sort());
  });

  test('endpoints have the names that their types give', () => {
    const { kuadrantOperator, dnsOperator, mcpGateway } = operated;
    expect([kuadrantOperator, dnsOperator, mcpGateway].map((each) => Object.keys(each!.endpoints).sort())).toEqual([
      ['grpc', 'metrics', 'wasm'],
      ['metrics', 'pprof'],
      ['metrics'],
    ]);
  });

  test('endpoints follow ports and TLS', () => {
    const listener = { ports: { grpc: 9000, http: 0 }, tls: { certSecretRef: { name: 'tls' } } };
    const { endpoints } = stackOf({ authorino: { listener } }).authorino!;
    expect(endpoints.grpc!.url).toBe('https://authorino-authorino-authorization.kuadrant-system.svc:9000');
    expect(endpoints.oidc!.url).toBe('http://authorino-authorino-oidc.kuadrant-system.svc:8083');
    expect(endpoints.http).toBeUndefined();
  });

  test("a tenant's URL is in its certificate, and its root Secrets are those of its roots", () => {
    const stack = stackOf({});
    const tenants = [
      stack.addTenant({ name: 'own' }),
      stack.addTenant({ name: 'given', https: { secretRef: { name: 'tls' } } }),
      stack.addTenant({ name: 'plain', https: { enabled: false }, tokenSigner: { insecure: true } }),
      stack.addTenant({ name: OPERATED, mode: 'operator' }),
    ];
    const certificates = ofKind(objectsOf(stack), 'Certificate');
    for (const { namespace, httpsRootSecretName, tokenRootSecretName } of tenants) {
      const roots = certificates.filter(({ metadata, spec }) => metadata.namespace === namespace && spec.isCA);
      expect([httpsRootSecretName, tokenRootSecretName].filter(Boolean)).toEqual(
        roots.map(({ spec }) => spec.secretName),
      );
    }
    expect(tenants.map(({ url }) => url).slice(0, 3)).toEqual([
      'https://kbs-service.own.svc:8080',
      'https://kbs-service.given.svc:8080',
      'http://kbs-service.plain.svc:8080',
    ]);
    expect(tenants[0]!.object('Certificate', 'trustee-https').toJson().spec).toMatchObject({
      dnsNames: expect.arrayContaining([tenants[0]!.endpoints.kbs.host]),
    });
  });

  test('a role can be bound to a ServiceAccount', () => {
    const stack = new KuadrantStack(new App(), 'stack', NO_CRDS);
    const chart = new Chart(stack.node.root, 'api', { namespace: 'api' });
    new kplus.Role(chart, 'role').bind(stack.authorino.serviceAccount);
    expect(find(chart.toJson(), 'RoleBinding').subjects).toEqual([
      { apiGroup: '', kind: 'ServiceAccount', name: 'authorino-authorino', namespace: 'kuadrant-system' },
    ]);
  });

  test('the types know when a stack has its servers', () => {
    class Mine extends KuadrantStack {}
    const off = new KuadrantStack(new App(), 'stack', { kuadrantOperator: { enabled: false } });
    // @ts-expect-error It may be undefined.
    expect(() => off.limitador.namespace).toThrow(TypeError);
    // @ts-expect-error There is no such key.
    expect(() => new KuadrantStack(new App(), 'stack', { kuadrantOperator: { replica: 1 } })).toThrow(/unknown key/);
    expect(new Mine(new App(), 'stack', NO_CRDS).limitador?.namespace).toBe('kuadrant-system');
  });
});

describe('connections', () => {
  const clientIn = (stack: KuadrantStack, namespace?: string) =>
    new kplus.Deployment(new Chart(stack.node.root, 'api', { namespace }), 'client', {
      metadata: { name: 'client' },
      containers: [{ image: 'client:1', portNumber: 80 }],
    });

  /** NetworkPolicy's rules: each end admits everything until a policy selects it, and then what any of those admits. */
  function admits(policies: any[], from: Pod, to: Pod, port: number): boolean {
    const end = (self: Pod, other: Pod, type: string, side: string) => {
      const own = policies.filter(
        ({ metadata, spec }) =>
          metadata.namespace === self.namespace &&
          spec.policyTypes.includes(type) &&
          selects(spec.podSelector, self.labels),
      );
      const isOther = ({ namespaceSelector, podSelector = {} }: any) =>
        selects(podSelector, other.labels) &&
        (namespaceSelector
          ? selects(namespaceSelector, { 'kubernetes.io/metadata.name': other.namespace })
          : other.namespace === self.namespace);
      const allows = (rule: any) =>
        (!rule[side]?.length || rule[side].some(isOther)) &&
        (!rule.ports?.length || rule.ports.some((each: any) => each.port === port));
      return own.length === 0 || own.flatMap(({ spec }) => spec[type.toLowerCase()] ?? []).some(allows);
    };
    return end(from, to, 'Egress', 'to') && end(to, from, 'Ingress', 'from');
  }

  const GATEWAY: Pod = { name: 'gateway', namespace: 'edge', labels: {} };
  const from = [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'edge' } } }];
  const CLOSED = { networkPolicies: true, networkPeers: { gateways: from } };
  const tenant = (networkPolicy: object) => ({ trustee: { tenants: [{ name: 'acme', networkPolicy }] } });
  const limitador = (stack: KuadrantStack) => stack.limitador!;
  const acme = (stack: KuadrantStack) => stack.tenant('acme');
  const denyAll = (stack: KuadrantStack) => {
    new kplus.NetworkPolicy(stack, 'deny', { ingress: { default: kplus.NetworkPolicyTrafficDefault.DENY } });
    return stack.limitador!;
  };

  describe.each<[string, KuadrantStackProps, (stack: KuadrantStack) => Component, number[]]>([
    ['Limitador', {}, limitador, [8080, 8081]],
    ['Limitador with policies', CLOSED, limitador, [8080, 8081]],
    ['direct Limitador', DIRECT, limitador, [8080, 8081]],
    ['direct Limitador with policies', { ...DIRECT, ...CLOSED }, limitador, [8080, 8081]],
    ["Limitador under the app's own policy", {}, denyAll, [8080, 8081]],
    ['Authorino with policies', CLOSED, (stack) => stack.authorino!, [50051, 5001]],
    ['a tenant', tenant({}), acme, [8080]],
    ['a closed tenant', tenant({ from, egress: [] }), acme, [8080]],
    ['a tenant with no policy', tenant({ enabled: false }), acme, [8080]],
  ])('%s', (_name, props, peerOf, ports) => {
    test.each(['allowTo', 'allowFrom'] as const)('%s admits that traffic, and changes no other', (method) => {
      const stack = stackOf(props);
      const [peer, client] = [peerOf(stack), clientIn(stack, 'api')];
      const before = ofKind(objectsOf(stack), 'NetworkPolicy');
      client.connections[method](peer);
      const after = ofKind(objectsOf(stack), 'NetworkPolicy');

      const pods = podsOf(stack);
      const caller = pods.find(({ name }) => name === 'client')!;
      const server = pods.find((pod) => pod.namespace === peer.namespace && selects(peer.podSelector, pod.labels))!;
      if (method === 'allowTo') expect(ports.filter((port) => admits(after, caller, server, port))).toEqual(ports);
      else expect(admits(after, server, caller, 80)).toBe(true);
      const others = (policies: any[]) =>
        [GATEWAY, { ...GATEWAY, namespace: 'other' }].flatMap((other) =>
          [...ports, 443].flatMap((port) => [
            admits(policies, other, server, port),
            admits(policies, server, other, port),
          ]),
        );
      expect(others(after)).toEqual(others(before));
      expect(
        checkPlan(planOf(stack)).filter(({ check, severity }) => severity === 'error' || /selector/.test(check)),
      ).toEqual([]);
    });
  });

  test.each([
    [false, ['api']],
    [true, ['api', 'kuadrant-system']],
  ])('a stock App writes the same policies, with networkPolicies: %p', (networkPolicies, namespaces) => {
    const stack = new KuadrantStack(new App(), 'stack', { ...NO_CRDS, networkPolicies });
    const client = clientIn(stack, 'api');
    client.connections.allowTo(stack.limitador);
    const policies = ofKind(Chart.of(client).toJson(), 'NetworkPolicy');
    expect(policies.map(({ metadata }) => metadata.namespace).sort()).toEqual(namespaces);
  });

  test('a client with no namespace is refused where it could not be admitted', () => {
    const stack = stackOf(CLOSED);
    clientIn(stack).connections.allowTo(stack.limitador!);
    expect(() => planOf(stack)).toThrow(/api\/client has no namespace/);
  });

  describeWith(['helm'], 'in a chart', () => {
    test.each([false, true])(
      'networkPolicies must stay %p',
      async (networkPolicies) => {
        const folder = chartsOf({ ...NO_CRDS, networkPolicies }, (stack) =>
          clientIn(stack, 'api').connections.allowTo(stack.limitador!),
        );
        expect(await tryTemplate('helm', `${folder}/kuadrant`, {})).toMatchObject({ status: 0 });
        const { stderr } = await tryTemplate('helm', `${folder}/kuadrant`, { networkPolicies: !networkPolicies });
        expect(stderr).toContain(`must stay ${networkPolicies}`);
      },
      60_000,
    );

    test.each([false, true])(
      "a connected tenant's networkPolicy.enabled must stay %p",
      async (enabled) => {
        const tenants = [{ name: 'acme', ...(!enabled && { networkPolicy: { enabled } }) }, { name: 'other' }];
        const folder = chartsOf({ ...NO_CRDS, trustee: { tenants } }, (stack) =>
          clientIn(stack, 'api').connections.allowTo(stack.tenant('acme')),
        );
        const install = (chart: string, name: string, enabled: boolean) =>
          tryTemplate('helm', `${folder}/${chart}`, { name, networkPolicy: { enabled } });
        expect(await install('trustee-tenant-acme', 'acme', enabled)).toMatchObject({ status: 0 });
        expect(await install('trustee-tenant-acme', 'acme', !enabled)).toMatchObject({
          status: 1,
          stderr: expect.stringContaining('networkPolicy.enabled'),
        });
        expect(await install('trustee-tenant', 'other', !enabled)).toMatchObject({ status: 0 });
      },
      60_000,
    );
  });
});

test('a subclass of the stack stands in for the class', () => {
  const Platform: typeof KuadrantStack = class extends KuadrantStack {};
  const stack = new Platform(new App(), 'stack', NO_CRDS);
  expect(stack).toBeInstanceOf(KuadrantStack);
  expect(stack.limitador.namespace).toBe('kuadrant-system');
});

describe("a subclass's own fields", () => {
  const ATTRIBUTES = ['namespace', 'serviceAccount', 'services', 'endpoints', 'podSelector', 'containers', 'url'];

  test('may have the name and type of an attribute', () => {
    class Broker extends TrusteeTenant {
      override readonly namespace: string = 'mine';
      override readonly url = 'https://kbs.example.com';
    }
    const broker = new Broker(new App(), 'broker', { name: 'acme' });
    expect([broker.namespace, broker.url]).toEqual(['mine', 'https://kbs.example.com']);
    expect(broker.toPodSelectorConfig().namespaces).toEqual({ names: ['acme'] });
  });

  test('can be assigned on every component, and change no object', () => {
    const [stack, untouched] = [stackOf(WITH_OPERATORS), stackOf(WITH_OPERATORS)];
    const components = stack.node.children.filter((child) => 'podSelector' in child);
    expect(components).toHaveLength(8);
    const own = Object.fromEntries(ATTRIBUTES.map((name) => [name, `my ${name}`]));
    for (const component of components) expect({ ...Object.assign(component, own) }).toMatchObject(own);
    expect(objectsOf(stack)).toEqual(objectsOf(untouched));
    expect(untouched.limitador!.namespace).toBe('servers');
  });
});
