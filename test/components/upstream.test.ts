import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { displayName } from '../../src/core/manifest';
import { upstreamFiles } from '../apis/upstream';
import { describeWith, ROOT, UPSTREAM } from '../support/needs';
import { find, manifestsOf, planOf } from '../support/stack';
import { alone, containerOf, direct, NO_KUADRANT, ofKind, permissionsIn, permissionsOf, podOf } from './support';

const rendered = (file: string): any[] =>
  parseAllDocuments(readFileSync(join(UPSTREAM, 'rendered', file), 'utf8'))
    .map((document) => document.toJS())
    .filter(Boolean);

const withoutTcp = (ports: any[]): any[] => ports.map(({ protocol = 'TCP', ...port }) => ({ protocol, ...port }));
const isStandard = (label: string): boolean => /^(app\.kubernetes\.io|helm\.sh)\//.test(label);
const ownLabels = ({ labels = {} }: any): object =>
  Object.fromEntries(Object.entries(labels).filter(([key]) => !isStandard(key)));

describeWith(['upstream'], "upstream's charts", () => {
  const mcp = rendered('mcp-gateway-0.9.0.yaml');
  const extension = find(mcp, 'MCPGatewayExtension').spec;
  const differences = readFileSync(join(ROOT, 'docs/reference/upstream-differences.md'), 'utf8');

  describe.each([
    {
      chart: 'kuadrant-operator',
      theirs: rendered('kuadrant-1.5.2.yaml'),
      ours: manifestsOf(),
      dropped: ['manager-config', 'limitador-operator-manager-config'],
      added: ['Namespace kuadrant-system', 'Authorino authorino', 'Limitador limitador', 'Kuadrant kuadrant'],
    },
    {
      chart: 'kuadrant-operator 1.4',
      theirs: rendered('../lines/1.4.6/rendered.yaml'),
      ours: manifestsOf({ version: '1.4.6' }),
      dropped: ['manager-config', 'limitador-operator-manager-config'],
      added: ['Namespace kuadrant-system', 'Authorino authorino', 'Limitador limitador', 'Kuadrant kuadrant'],
    },
    {
      chart: 'mcp-gateway',
      theirs: mcp,
      ours: manifestsOf({ ...NO_KUADRANT, namespace: 'mcp-system', mcpGateway: { enabled: true, extension } }),
      dropped: [],
      added: ['Namespace mcp-system', 'Service mcp-gateway-controller-metrics'],
    },
  ])('$chart', ({ theirs, ours, dropped, added }) => {
    const pairs = (...kinds: string[]): [string, any, any][] =>
      kinds
        .flatMap((kind) => ofKind(theirs, kind))
        .map((m) => [displayName(m), find(ours, m.kind, m.metadata.name), m]);

    test('the objects have the same names, but for those that the docs list', () => {
      const only = (a: any[], b: any[]) => a.filter((m) => !b.some((other) => displayName(other) === displayName(m)));
      const extra = only(ours, theirs).filter(({ kind }) => kind !== 'CustomResourceDefinition');
      expect(only(theirs, ours).map(({ metadata }) => metadata.name)).toEqual(dropped);
      expect(extra.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual(added);
      for (const name of [...dropped, ...extra.filter((m) => m.kind !== 'Namespace').map((m) => m.metadata.name)]) {
        expect(differences).toContain(`\`${name}\``);
      }
    });

    test.each(pairs('ServiceAccount'))('%s has exactly the same permissions', (_name, our, their) => {
      expect(permissionsOf(theirs, their)).not.toEqual([]);
      expect(permissionsOf(ours, our)).toEqual(permissionsOf(theirs, their));
    });

    test.each(pairs('Role', 'ClusterRole'))('%s has the same rules', (_name, our, their) => {
      expect(permissionsIn(our)).toEqual(permissionsIn(their));
    });

    test.each(pairs('RoleBinding', 'ClusterRoleBinding'))('%s binds the same', (_name, our, their) => {
      expect([our.roleRef, our.subjects]).toEqual([their.roleRef, their.subjects]);
    });

    test.each(pairs('Deployment'))('%s runs the same pod, at least as hardened', (_name, our, their) => {
      const comparable = (deployment: any) => ({
        ...podOf(deployment),
        securityContext: undefined,
        replicas: deployment.spec.replicas,
        containers: podOf(deployment).containers.map(({ securityContext: _, ports, ...rest }: any) => ({
          ...rest,
          ports: withoutTcp(ports),
        })),
      });
      const hardening = (m: any) => ({ ...podOf(m).securityContext, ...containerOf(m).securityContext });
      expect(comparable(our)).toEqual(comparable(their));
      expect(hardening(our)).toMatchObject(hardening(their));
      expect(our.spec.template.metadata.labels).toMatchObject(ownLabels(their.spec.template.metadata));
    });

    test('only a selector that is not unique differs', () => {
      const changed = pairs('Deployment').filter(
        ([, our, their]) =>
          String(Object.entries(our.spec.selector.matchLabels).sort()) !==
          String(Object.entries(their.spec.selector.matchLabels).sort()),
      );
      const generic = pairs('Deployment').filter(
        ([, , their]) => JSON.stringify(their.spec.selector.matchLabels) === '{"control-plane":"controller-manager"}',
      );
      expect(changed.map(([name]) => name)).toEqual(generic.map(([name]) => name));
    });

    test("Services have the same ports, and the labels that upstream's monitors select", () => {
      const view = (m: any) => ({ ports: withoutTcp(m.spec.ports), labels: ownLabels(m.metadata) });
      const services = pairs('Service');
      expect(services.map(([, our]) => view(our))).toEqual(services.map(([, , their]) => view(their)));
    });
  });

  test('the MCP extension is the same, and its grant names the one Gateway', () => {
    const ours = manifestsOf({ namespace: 'mcp-system', mcpGateway: { enabled: true, extension } });
    const { from, to } = find(mcp, 'ReferenceGrant').spec;
    expect(find(ours, 'MCPGatewayExtension').spec).toEqual(extension);
    expect(find(ours, 'ReferenceGrant').spec).toEqual({ from, to: [{ ...to[0], name: 'mcp-gateway' }] });
  });

  test('a direct Authorino has the roles that the operator binds its servers to', () => {
    const theirs = rendered('kuadrant-1.5.2.yaml');
    const ours = direct('authorino', { clusterWide: true });
    const roles = ['authorino-manager-role', 'authorino-manager-k8s-auth-role'];
    const wanted = roles.flatMap((name) => permissionsIn(find(theirs, 'ClusterRole', name))).map((p) => `*: ${p}`);
    const global = permissionsOf(ours, find(ours, 'ServiceAccount')).filter((p) => p.startsWith('*'));
    expect(global).toEqual(wanted.sort());
  });

  test('crds.from emits the official schemas, with our labels and markers', () => {
    const ours = ofKind(
      manifestsOf({
        crds: { from: join(UPSTREAM, 'crds/dns-operator') },
        ...NO_KUADRANT,
        dnsOperator: { enabled: true },
      }),
      'CustomResourceDefinition',
    );
    const theirs = ours.map(({ metadata }) => rendered(`../crds/dns-operator/${metadata.name}.yaml`)[0]);
    expect(ours).toHaveLength(2);
    expect(ours.map(({ spec }) => spec)).toEqual(theirs.map(({ spec }) => spec));
    expect(ours[0].metadata.annotations).toMatchObject({ 'helm.sh/resource-policy': 'keep' });
  });
});

describeWith(['upstream'], "upstream's samples", () => {
  const all = upstreamFiles('samples');
  const samples = (kind: string) =>
    all.filter(({ manifest }) => manifest.kind === kind).map(({ name, manifest }) => [name, manifest] as const);
  const optionsOf = ({ metadata, spec }: any) => ({ name: metadata.name, annotations: metadata.annotations, ...spec });
  const withoutNull = (spec: object | null) =>
    Object.fromEntries(Object.entries(spec ?? {}).filter(([, value]) => value !== null));

  test.each(samples('Authorino'))('%s in both modes', (_file, sample) => {
    const { spec } = sample;
    // The operator takes a missing `enabled` as true, and we state it.
    const stated = (server: any) => ({ ...server, tls: { enabled: true, ...server.tls } });
    const resource = find(manifestsOf(alone('authorino', 'operator', optionsOf(sample))), 'Authorino');
    expect(resource.metadata.name).toBe(sample.metadata.name);
    expect(resource.spec).toEqual({ ...spec, listener: stated(spec.listener), oidcServer: stated(spec.oidcServer) });

    const deployment = find(direct('authorino', optionsOf(sample)), 'Deployment', sample.metadata.name);
    const { args = [], image } = containerOf(deployment);
    const flag = (name: string) => args.find((arg: string) => arg.startsWith(`--${name}=`))?.slice(name.length + 3);
    expect({
      image,
      replicas: deployment.spec.replicas,
      clusterWide: flag('watch-namespace') === undefined,
      selectors: [flag('auth-config-label-selector'), flag('secret-label-selector')],
      logLevel: flag('log-level'),
      grpc: flag('ext-auth-grpc-port'),
      certificates: (podOf(deployment).volumes ?? []).flatMap(({ secret }: any) => secret?.secretName ?? []),
    }).toEqual({
      image: spec.image ?? 'quay.io/kuadrant/authorino:v0.26.2',
      replicas: spec.replicas ?? 1,
      clusterWide: spec.clusterWide ?? false,
      selectors: [spec.authConfigLabelSelectors, spec.secretLabelSelectors],
      logLevel: spec.logLevel,
      grpc: spec.listener.ports?.grpc?.toString(),
      certificates: [spec.listener, spec.oidcServer].flatMap(({ tls }) => tls.certSecretRef?.name ?? []),
    });
  });

  test.each(samples('Limitador'))('%s in both modes', (_file, sample) => {
    const spec: any = withoutNull(sample.spec);
    const resource = find(manifestsOf(alone('limitador', 'operator', optionsOf(sample))), 'Limitador');
    expect(resource.spec).toEqual(spec);
    expect(resource.metadata.annotations).toEqual(sample.metadata.annotations);

    const manifests = direct('limitador', optionsOf(sample));
    const deployment = find(manifests, 'Deployment', `limitador-${sample.metadata.name}`);
    const { args, image, resources } = containerOf(deployment);
    const limits = parseAllDocuments(find(manifests, 'ConfigMap').data['limitador-config.yaml'])[0]!.toJS();
    expect(limits).toEqual(spec.limits ?? []);
    expect(image).toBe(spec.image ?? 'quay.io/kuadrant/limitador:v2.4.2');
    expect(podOf(deployment).imagePullSecrets).toEqual(spec.imagePullSecrets);
    if (spec.resourceRequirements) expect(resources).toEqual(spec.resourceRequirements);
    const storage = (Object.keys(spec.storage ?? {})[0] ?? 'memory').replace('-', '_');
    expect(args[args.indexOf('/home/limitador/etc/limitador-config.yaml') + 1]).toBe(storage);
  });

  test.each(samples('Kuadrant'))('%s', (_file, { metadata, spec }) => {
    const plan = planOf({ kuadrantOperator: { resource: { name: metadata.name }, ...spec } });
    const manifests = plan.objects.map(({ manifest }) => manifest);
    expect(find(manifests, 'Kuadrant', metadata.name).spec).toEqual(withoutNull(spec));
  });
});
