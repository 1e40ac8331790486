import { join } from 'node:path';
import type { KuadrantStackProps } from '../../../src';
import { checkPlan } from '../../../src/checks';
import { crossingTo } from '../../../src/checks/upgrade/crossing';
import { scratch } from '../../support/cli';
import { describeWith, UPSTREAM } from '../../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../../support/stack';
import { containerOf, objectsAt, releaseOf, upstreamRelease } from './support';

const OPERATOR = 'kuadrant-operator-controller-manager';

const OPTIONS: KuadrantStackProps = {
  namespace: 'api',
  containerRegistry: 'registry.example.com/team',
  imagePullPolicy: 'Always',
  imagePullSecrets: ['pull'],
  highAvailability: true,
  networkPolicies: true,
  openshift: false,
  kuadrantOperator: {
    logLevel: 'debug',
    labels: { team: 'a' },
    annotations: { note: 'b' },
    podAnnotations: { note: 'c' },
    nodeSelector: { pool: 'system' },
    env: [{ name: 'EXTENSIONS_DIR', value: '/other' }],
    relatedImages: { wasmShim: 'example.com/shim:1' },
    serviceMonitor: { enabled: true },
  },
  authorino: { image: 'example.com/authorino:1', operator: { logMode: 'development', replicas: 3 } },
  limitador: {
    operator: { logLevel: 'warn', resources: { limits: { memory: '1Gi' } }, image: 'example.com/operator:1' },
  },
  dnsOperator: { providers: ['aws'], insecureHealthChecks: false, watchNamespaces: ['a', 'b'], crds: { keep: false } },
};

/**
 * Less what may differ from the built-in output: the text of a CRD, upstream's own annotation and label on it, how a
 * role's rules are grouped, and the order of variables.
 */
function comparable(manifest: any): unknown {
  const copy = JSON.parse(JSON.stringify(manifest));
  if (copy.kind === 'CustomResourceDefinition') {
    const { 'controller-gen.kubebuilder.io/version': _, ...annotations } = copy.metadata.annotations ?? {};
    const { 'gateway.networking.k8s.io/policy': __, ...labels } = copy.metadata.labels;
    return { ...copy.metadata, labels, annotations, names: copy.spec.names.kind };
  }
  copy.rules &&= [
    ...new Set(
      copy.rules.flatMap(({ apiGroups, resources, verbs }: any) =>
        apiGroups.flatMap((group: string) =>
          resources.flatMap((resource: string) => verbs.map((verb: string) => `${verb} ${group}/${resource}`)),
        ),
      ),
    ),
  ].sort();
  if (copy.kind === 'Deployment') containerOf(copy).env.sort((a: any, b: any) => a.name.localeCompare(b.name));
  return copy;
}

describeWith(['upstream'], "a release from upstream's manifests", () => {
  const UNUSED = ['manager-config', 'limitador-operator-manager-config'];
  const placed = ({ objects }: ReturnType<typeof planOf>) =>
    objects
      .filter(({ manifest }) => !UNUSED.includes(manifest.metadata.name))
      .map(({ manifest, phase, component, part }) => ({ phase, component, part, manifest: comparable(manifest) }));
  const traits = ({ components }: ReturnType<typeof planOf>) =>
    components.map((each) => ({ ...each, crds: each.crds?.toSorted(), images: each.images?.toSorted() }));

  describe.each(['1.5.2', '1.4.6'] as const)('%s', (version) => {
    const release = releaseOf(upstreamRelease(version));
    test.each([
      ['no options', {}],
      ['many options', OPTIONS],
    ])('gives the built-in output with %s', (_, options) => {
      const [read, builtIn] = [planOf({ ...options, release }), planOf({ ...options, version })];
      expect(placed(read)).toEqual(placed(builtIn));
      expect(traits(read)).toEqual(traits(builtIn));
      expect([read.version, read.warnings]).toEqual([version, builtIn.warnings]);
    });
  });

  test('1.3.1 comes through whole, in our namespace and registry, and passes the checks', () => {
    const plan = planOf({ ...OPTIONS, release: { manifests: join(UPSTREAM, 'lines/1.3.1') } });
    const manifests: any[] = plan.objects.map(({ manifest }) => manifest);
    for (const { kind, metadata, rules, spec } of upstreamRelease('1.3.1')) {
      const ours = find(manifests, kind, metadata.name);
      expect([ours.rules, ours.metadata.namespace]).toEqual([rules, metadata.namespace && 'api']);
      if (kind === 'CustomResourceDefinition') expect(ours.spec).toEqual(spec);
    }
    expect(JSON.stringify(manifests.filter(({ kind }) => kind !== 'CustomResourceDefinition'))).not.toMatch(
      /kuadrant-system|quay\.io|developer-portal/,
    );
    expect(plan.components[0]!.images).toContain('registry.example.com/team/console-plugin:v0.1.5');
    expect(plan.version).toBe('1.3.1');
    expect(plan.warnings[0]!.message).toMatch(
      /1\.3\.1 differs from 1\.4\.2[^]*adds ConfigMap kuadrant-operator-console-plugin-images[^]*lacks CRD apikeys/,
    );
    expect(checkPlan(plan).filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  test('options that a release does not read are refused', () => {
    const kuadrantOperator = { otel: { endpoint: 'rpc://a' }, relatedImages: { consolePlugin: 'a.example/b:1' } };
    const errors = errorsOf({ release: { manifests: join(UPSTREAM, 'lines/1.3.1') }, kuadrantOperator });
    expect(errors.map(({ field }) => field)).toEqual([
      'kuadrantOperator.relatedImages.consolePlugin',
      'kuadrantOperator.otel',
    ]);
  });

  test('what we have never seen comes through a changed copy, and is reported', () => {
    const objects = upstreamRelease('1.5.2');
    const operator = find(objects, 'Deployment', OPERATOR);
    const pod = operator.spec.template.spec;
    Object.assign(containerOf(operator), { image: 'quay.io/kuadrant/kuadrant-operator:v1.5.9' });
    containerOf(operator).args.push('--peer=hook.kuadrant-system.svc:443');
    containerOf(operator).env.push({ name: 'RELATED_IMAGE_NEW', value: 'ghcr.io/other/new:v1' });
    containerOf(operator).ports.find(({ name }: any) => name === 'wasm').containerPort = 9999;
    pod.containers.unshift({ name: 'proxy', image: 'quay.io/other/proxy:v2' });
    pod.tolerations = [{ operator: 'Exists' }];
    operator.spec.minReadySeconds = 5;
    find(objects, 'ClusterRole', 'dns-operator-manager-role').rules.push({
      apiGroups: [''],
      resources: ['nodes'],
      verbs: ['get'],
    });
    const policies = find(objects, 'CustomResourceDefinition', 'authpolicies.kuadrant.io');
    policies.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.novel = { type: 'string' };
    const widgets = {
      group: 'kuadrant.io',
      scope: 'Cluster',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: policies.spec.versions,
    };
    const [labels, metadata] = [
      { 'control-plane': 'controller-manager' },
      { name: 'hook', namespace: 'kuadrant-system' },
    ];
    const template = {
      metadata: { labels: { ...labels, app: 'hook' } },
      spec: { containers: [{ name: 'a', image: 'quay.io/other/hook:v3' }] },
    };
    objects.push(
      {
        apiVersion: policies.apiVersion,
        kind: policies.kind,
        metadata: { name: 'widgets.kuadrant.io' },
        spec: widgets,
      },
      { apiVersion: 'kuadrant.io/v1', kind: 'Widget', metadata: { name: 'one' } },
      { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: labels }, template } },
      { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: { app: 'hook' }, ports: [{ port: 443 }] } },
      {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
        metadata: { name: 'hook' },
        webhooks: [{ clientConfig: { service: metadata } }],
      },
    );

    const plan = planOf({ ...OPTIONS, release: releaseOf(objects) });
    const manifests: any[] = plan.objects.map(({ manifest }) => manifest);
    const ours = find(manifests, 'Deployment', OPERATOR);
    const [proxy, manager] = ours.spec.template.spec.containers;
    expect(proxy).toEqual({ name: 'proxy', image: 'registry.example.com/team/proxy:v2', imagePullPolicy: 'Always' });
    expect(manager.args).toEqual(['--leader-elect', '--peer=hook.api.svc:443']);
    expect(manager.env).toContainEqual({ name: 'RELATED_IMAGE_NEW', value: 'registry.example.com/team/new:v1' });
    expect(ours.spec).toMatchObject({ minReadySeconds: 5, template: { spec: { tolerations: pod.tolerations } } });
    expect(find(manifests, 'NetworkPolicy', OPERATOR).spec.ingress[0].ports[0].port).toBe(9999);
    const unique = { 'app.kubernetes.io/name': 'hook', 'app.kubernetes.io/instance': 'hook' };
    expect(find(manifests, 'Deployment', 'hook').spec).toMatchObject({
      selector: { matchLabels: unique },
      template: { metadata: { labels: { ...unique, app: 'hook' } }, spec: { imagePullSecrets: [{ name: 'pull' }] } },
    });
    expect(find(manifests, 'Service', 'hook').spec.selector).toEqual(unique);
    expect(find(manifests, 'ValidatingWebhookConfiguration').webhooks[0].clientConfig.service.namespace).toBe('api');
    expect(find(manifests, 'Widget').metadata.namespace).toBeUndefined();
    expect(find(manifests, policies.kind, 'widgets.kuadrant.io').metadata.annotations['helm.sh/resource-policy']).toBe(
      'keep',
    );
    expect(plan.components[0]!.images).toContain('registry.example.com/team/hook:v3');
    for (const said of [
      '1.5.9 differs',
      'CRD widgets.kuadrant.io',
      'adds v1.spec.novel',
      'adds get nodes',
      'RELATED_IMAGE_NEW',
      'port wasm',
    ]) {
      expect(plan.warnings[0]!.message).toContain(said);
    }
  });

  describe('from OLM bundles', () => {
    const bundle = (name: string, change: (csv: any) => void = () => undefined) => {
      const [csv] = objectsAt(`olm/${name}.clusterserviceversion.yaml`);
      const program = name.split('.')[0]!;
      change(csv);
      const services = objectsAt('rendered/kuadrant-1.5.2.yaml')
        .filter(({ kind, metadata }) => kind === 'Service' && metadata.name.startsWith(program))
        .map((each) => ({ ...each, metadata: { ...each.metadata, namespace: undefined } }));
      const items = [csv, ...services, ...objectsAt(`crds/${program}`)];
      return {
        [`${program}/manifests/all.json`]: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
        [`${program}/metadata/annotations.yaml`]: 'annotations: {}',
        [`${program}/tests/scorecard/config.yaml`]: 'stages: []',
      };
    };

    test("kuadrant-operator's bundle gives the built-in objects, and the built-in operators that it lacks", () => {
      const plan = planOf({ namespace: 'api', release: { manifests: scratch(bundle('kuadrant-operator.v1.5.2')) } });
      expect(placed(plan)).toEqual(placed(planOf({ namespace: 'api' })));
      expect(plan.warnings).toMatchObject([
        { message: expect.stringContaining('does not hold authorino-operator, limitador-operator, dns-operator') },
      ]);
    });

    test.each([
      ['digest', `@sha256:${'a'.repeat(64)}`],
      ['tag', ':1.4.2'],
    ])("a downstream build keeps its %s, and is placed by Kuadrant's numbers", (_, pin) => {
      const image = `registry.example.com/rhcl-1/rhcl-rhel9-operator${pin}`;
      const downstream = bundle('kuadrant-operator.v1.5.2', (csv) => {
        [csv.metadata.name, csv.spec.version] = ['rhcl-operator.v1.4.2', '1.4.2'];
        containerOf(csv.spec.install.spec.deployments[0]).image = image;
      });
      const plan = planOf({ release: { manifests: scratch({ ...downstream, ...bundle('dns-operator.v0.17.1') }) } });
      expect(plan.version).toBe('1.5.0-rhcl.1.4.2');
      expect(crossingTo(plan, '1.4.6')).toEqual({ from: '1.4.6', to: '1.5.0' });
      expect(plan.components[0]!.images![0]).toBe(image);
      expect(checkPlan(plan).filter(({ severity }) => severity === 'error')).toEqual([]);
    });

    test('a bundle with webhooks is refused', () => {
      const manifests = scratch(bundle('kuadrant-operator.v1.5.2', (csv) => (csv.spec.webhookdefinitions = [{}])));
      expect(errorsOf({ release: { manifests } })[0]!.message).toContain('only OLM makes');
    });
  });
});

describe('a release that cannot be used', () => {
  const ours = () =>
    manifestsOf().filter(
      ({ apiVersion, kind }) => !apiVersion.includes('kuadrant') && !/^(Custom|Namespace)/.test(kind),
    );
  const hook = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'a', annotations: { 'helm.sh/hook': 'pre-upgrade' } },
  };
  test.each<[string, () => object]>([
    ['names no release', () => ({ release: { version: '1.6.0' } })],
    ['cannot be set together', () => ({ release: { manifests: '.', chart: 'a.tgz' } })],
    ['is a Helm chart', () => ({ release: { manifests: scratch({ 'Chart.yaml': '' }) } })],
    ['no release of Kuadrant', () => ({ release: { manifests: scratch() } })],
    ['holds none of the CRDs', () => ({ release: releaseOf(ours()) })],
    ['Helm hooks', () => ({ release: releaseOf([...ours(), hook]) })],
    ['two different', () => ({ release: releaseOf([...ours(), { ...ours()[0], more: 1 }]) })],
    [
      'but no Deployment authorino-operator',
      () => ({
        release: releaseOf(
          ours().filter((each) => each.kind !== 'Deployment' || each.metadata.name !== 'authorino-operator'),
        ),
      }),
    ],
    ['but the release is 1.5.2', () => ({ version: '1.5.1', release: releaseOf(ours()) })],
  ])('%s', (message, options) => expect(errorsOf(options())[0]?.message).toContain(message));
});
