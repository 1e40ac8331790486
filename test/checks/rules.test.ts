import { runChecks } from '../../src/checks';
import { BUILT_IN_CHECKS } from '../../src/checks/rules';
import type { Finding } from '../../src/core/finding';
import { readManifests } from '../../src/readers/manifests';
import { scratch, umbrella } from '../support/cli';
import {
  authorino,
  deployment,
  EXAMPLES,
  gateway,
  limit,
  pod,
  policy,
  route,
  service,
  stream,
} from './support/examples';

async function throughCommand(id: string, text: string): Promise<Finding[]> {
  const { stdout } = await umbrella(['check', 'app.yaml', '--output', 'json'], { cwd: scratch({ 'app.yaml': text }) });
  return JSON.parse(stdout).findings.filter(({ check }: Finding) => check === id);
}

describe.each(BUILT_IN_CHECKS.map(({ id }) => id))('%s', (id) => {
  test('reports its example, with a place and a remedy', async () => {
    const { failing, says } = EXAMPLES[id]!;
    const location = { file: 'app.yaml', line: expect.any(Number) };
    expect(await throughCommand(id, failing)).toMatchObject([
      { location, message: expect.stringContaining(says), remedy: expect.any(String) },
    ]);
  });

  test('passes the mended example', async () => {
    const { failing, mend } = EXAMPLES[id]!;
    expect(await throughCommand(id, failing.replace(...mend))).toEqual([]);
  });
});

const flow = (apiVersion: string, kind: string, metadata: string, rest = '') =>
  `{ apiVersion: ${apiVersion}, kind: ${kind}, metadata: { name: ${metadata} }, ${rest} }\n`;
const owned = (kind: string, name: string) =>
  `ownerReferences: [{ apiVersion: apps/v1, kind: ${kind}, name: ${name}, uid: u, controller: true }]`;
const monitor = (spec: string) =>
  flow(
    'monitoring.coreos.com/v1',
    'ServiceMonitor',
    'm',
    `spec: { selector: { matchLabels: { scrape: me } }, ${spec} }`,
  );
const scraped = (name: string, app: string) =>
  service(`${name}, labels: { scrape: me }`, `selector: { app: ${app} }, ports: [{ name: metrics }]`);
const budget = (selector: string) =>
  flow('policy/v1', 'PodDisruptionBudget', 'b', `spec: { selector: { ${selector} } }`);
const two = [deployment('a', 'app: a, tier: web'), deployment('b', 'app: b, tier: web')];
const web = service('web', 'selector: { tier: web }');
const canary = 'annotations: { exempt.cdk8s-umbrella/selector-overlap: canary }';
const livePod = (set: string) =>
  flow(
    'v1',
    'Pod',
    `a-${set}-x, labels: { app: a, tier: web, pod-template-hash: ${set} }, ${owned('ReplicaSet', `a-${set}`)}`,
  );
const perUser = (target?: string) => limit('counters: [{ expression: auth.identity.sub }]', target);
const attached = (name: string) => route('parentRefs: [{ name: edge, sectionName: https }]', name);
const direct = (name: string, args: string) =>
  flow(
    'apps/v1',
    'Deployment',
    `${name}, namespace: auth`,
    `spec: { template: { spec: { containers: [{ name: x, image: quay.io/kuadrant/authorino:v1, args: [${args}] }] } } }`,
  );
const secret = (namespace: string) => flow('v1', 'Secret', `keys, namespace: ${namespace}, labels: { app: keys }`);
const mounting = (namespace: string) =>
  flow('v1', 'Pod', `p, namespace: ${namespace}`, 'spec: { volumes: [{ secret: { secretName: keys } }] }');
const apiKey = (more = '') =>
  policy(
    'AuthPolicy',
    'HTTPRoute, name: api',
    `rules: { authentication: { k: { apiKey: { selector: { matchLabels: { app: keys } }, ${more} } } } }`,
  );
const image = (name: string) => pod(`initContainers: [{ image: '${name}' }]`);
const enforcing = (level: string) =>
  flow('v1', 'Namespace', `shop, labels: { pod-security.kubernetes.io/enforce: ${level} }`);
const podIn = (spec: string) => flow('v1', 'Pod', 'p, namespace: shop', `spec: { ${spec} }`);

const bundle = (account = 'operator') =>
  flow(
    'operators.coreos.com/v1alpha1',
    'ClusterServiceVersion',
    'op.v1, namespace: placeholder',
    `spec: { install: { spec: { permissions: [{ serviceAccountName: operator }], deployments: [${['a', 'b'].map(
      (name) =>
        `{ name: ${name}, spec: { selector: { matchLabels: { app: ${name} } }, template: { metadata: { labels: { app: ${name}, tier: web } }, ` +
        `spec: { serviceAccountName: ${account}, containers: [{ image: ${name} }] } } } }`,
    )}] } } }`,
  );
const hook = (event: string) => flow('v1', 'ServiceAccount', `a, annotations: { helm.sh/hook: ${event} }`);
const expression = (term: string) => budget(`matchExpressions: [{ key: app, ${term} }]`);

const CASES: Record<string, [name: string, findings: number, ...documents: string[]][]> = {
  'unknown-api': [
    ['a mistyped kind', 1, flow('apps/v1', 'Deploymnet', 'a')],
    ['a mistyped kind of a growing group', 1, flow('networking.k8s.io/v1', 'Ingres', 'a')],
    ['a version that never was', 1, flow('apps/v2', 'Deployment', 'a')],
    ['a group with no version', 1, flow('kuadrant.io', 'AuthPolicy', 'a')],
    ['a removed version, which another check reports', 0, flow('extensions/v1beta1', 'Ingress', 'a')],
    [
      'newer and rarer kinds',
      0,
      flow('admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicyBinding', 'a'),
      flow('storage.k8s.io/v1beta1', 'VolumeAttributesClass', 'a'),
      flow('events.k8s.io/v1', 'Event', 'a'),
      flow('coordination.k8s.io/v1', 'Lease', 'a'),
      flow('autoscaling/v1', 'HorizontalPodAutoscaler', 'a'),
    ],
  ],
  'invalid-selector': [
    ['a Deployment with none', 1, flow('apps/v1', 'Deployment', 'a', 'spec: { template: {} }')],
    ['a Job with none', 0, flow('batch/v1', 'Job', 'a', 'spec: { template: {} }')],
    ['labels with no matchLabels', 1, budget('app: a')],
    ['a number', 1, service('a', 'selector: { version: 2 }')],
    ['an unknown operator', 1, expression('operator: in, values: [a]')],
    ['In with no values', 1, expression('operator: In')],
    ['Exists with values', 1, expression('operator: Exists, values: [a]')],
    ['Exists', 0, expression('operator: Exists')],
  ],
  'missing-service-account': [
    ['one that OLM creates', 0, bundle()],
    ['one that a bundle lacks', 2, bundle('other')],
  ],
  'missing-service': [
    [
      'a conversion webhook',
      1,
      flow(
        'apiextensions.k8s.io/v1',
        'CustomResourceDefinition',
        'a',
        'spec: { conversion: { webhook: { clientConfig: { service: { name: a, namespace: x } } } } }',
      ),
    ],
  ],
  'selector-overlap': [
    [
      'a budget with matchExpressions',
      1,
      ...two,
      budget('matchExpressions: [{ key: app, operator: In, values: [a, b] }]'),
    ],
    [
      'a budget that excludes the second',
      0,
      ...two,
      budget('matchExpressions: [{ key: app, operator: NotIn, values: [b] }]'),
    ],
    ['a Service over two Deployments of a bundle', 1, bundle(), web],
    [
      'a Service with a namespace over pods with none',
      1,
      ...two,
      service('web, namespace: x', 'selector: { tier: web }'),
    ],
    [
      'one Deployment with a namespace and one with none',
      1,
      two[0]!,
      deployment('b, namespace: x', 'app: b, tier: web'),
      web,
    ],
    ['an empty budget selector', 1, ...two, budget('')],
    ["a workload's own selector", 1, two[0]!, deployment('c', 'tier: web')],
    [
      'another namespace',
      0,
      deployment('a, namespace: x', 'tier: web'),
      deployment('b, namespace: other', 'tier: web'),
      web,
    ],
    ['a monitor over the Services of two workloads', 1, ...two, scraped('a', 'a'), scraped('b', 'b'), monitor('')],
    ['a monitor over two Services of one workload', 0, ...two, scraped('a', 'a'), scraped('b', 'a'), monitor('')],
    [
      'a network policy, which may span workloads',
      0,
      ...two,
      flow('networking.k8s.io/v1', 'NetworkPolicy', 'all', 'spec: { podSelector: {} }'),
    ],
    ['an exempt Service', 0, ...two, service(`web, ${canary}`, 'selector: { tier: web }')],
    ['an exempt canary', 0, deployment('a', 'tier: web'), deployment(`b, ${canary}`, 'tier: web, canary: x'), web],
    ['a third workload beside an exempt canary', 1, ...two, deployment(`c, ${canary}`, 'tier: web, app: c'), web],
    [
      'a Deployment with its ReplicaSet and pods',
      0,
      two[0]!,
      flow(
        'apps/v1',
        'ReplicaSet',
        `a-h1, ${owned('Deployment', 'a')}`,
        'spec: { selector: { matchLabels: { app: a } }, template: { metadata: { labels: { app: a, tier: web } } } }',
      ),
      livePod('h1'),
      web,
    ],
    ['pods of two revisions, with no ReplicaSets', 0, two[0]!, livePod('h1'), livePod('h2'), web],
    ["live pods beside another's template", 1, two[1]!, livePod('h1'), web],
    [
      "a chart's test pod",
      0,
      two[0]!,
      flow('v1', 'Pod', 't, labels: { tier: web }, annotations: { helm.sh/hook: test }'),
      web,
    ],
  ],
  'selector-matches-none': [
    ['a workload that misses its own template', 1, deployment('a', 'app: a', 'matchLabels: { app: b }')],
    ["a bundle's Deployment", 0, bundle(), service('a', 'selector: { app: a }')],
    [
      'one pod of a StatefulSet',
      0,
      two[0]!,
      service('a', 'selector: { app: a, statefulset.kubernetes.io/pod-name: a-0 }'),
    ],
    [
      'a monitor over a Service with no namespace',
      0,
      two[0]!,
      scraped('a', 'a'),
      monitor('namespaceSelector: { matchNames: [z] }'),
    ],
    ['a Service with no selector', 0, service('a', 'ports: []')],
    [
      'a monitor in the wrong namespace',
      1,
      scraped('a, namespace: x', 'a'),
      deployment('a, namespace: x', 'app: a'),
      monitor('namespaceSelector: { matchNames: [z] }'),
    ],
    [
      'a monitor of any namespace',
      0,
      scraped('a, namespace: x', 'a'),
      deployment('a, namespace: x', 'app: a'),
      monitor('namespaceSelector: { any: true }'),
    ],
    ["a Gateway's pods", 0, budget('matchLabels: { gateway.networking.k8s.io/gateway-name: edge }')],
  ],
  'duplicate-object': [
    [
      'two versions of one object',
      1,
      flow('autoscaling/v1', 'HorizontalPodAutoscaler', 'a'),
      flow('autoscaling/v2', 'HorizontalPodAutoscaler', 'a'),
    ],
    [
      'a stray namespace on a cluster-scoped kind',
      1,
      flow('v1', 'Namespace', 'a, namespace: x'),
      flow('v1', 'Namespace', 'a'),
    ],
    [
      "a chart's hooks beside the lasting object",
      0,
      flow('v1', 'ServiceAccount', 'a'),
      hook('pre-install'),
      hook('post-delete'),
    ],
    ['two hooks for one event', 1, hook('pre-install'), hook('pre-install')],
    ['generated names', 0, ...Array(2).fill('{ apiVersion: batch/v1, kind: Job, metadata: { generateName: a- } }\n')],
  ],
  'missing-target': [
    [
      'declared by annotation',
      0,
      limit('').replace(
        'name: api }',
        'name: api, annotations: { cdk8s-umbrella/external: "Gateway/a/b, HTTPRoute/api" } }',
      ),
    ],
    [
      'in another namespace',
      1,
      route('', 'api, namespace: a'),
      limit('').replace('name: api }', 'name: api, namespace: b }'),
    ],
  ],
  'missing-listener': [
    ["a route's port", 1, gateway, route('parentRefs: [{ name: edge, port: 80 }]')],
    ["a route's rule", 1, route('rules: [{ name: read }]'), limit('', 'HTTPRoute, name: api, sectionName: write')],
  ],
  'missing-port': [
    ['a named target port', 1, two[0]!, service('a', 'selector: { app: a }, ports: [{ port: 80, targetPort: http }]')],
    ["a monitor's port", 1, scraped('a', 'a'), monitor('endpoints: [{ port: metrics }, { port: http }]')],
    [
      "a webhook's default port",
      1,
      service('a', 'ports: [{ port: 9443 }]'),
      flow(
        'admissionregistration.k8s.io/v1',
        'ValidatingWebhookConfiguration',
        'w',
        'webhooks: [{ clientConfig: { service: { name: a, namespace: x } } }]',
      ),
    ],
  ],
  'auth-without-policy': [
    ["inherited from the route's Gateway", 0, attached('api'), policy('AuthPolicy', 'Gateway, name: edge'), perUser()],
    [
      'a policy on another listener',
      1,
      attached('api'),
      policy('AuthPolicy', 'Gateway, name: edge, sectionName: http'),
      perUser(),
    ],
    [
      'a Gateway whose every route is covered',
      0,
      attached('api'),
      policy('AuthPolicy', 'HTTPRoute, name: api'),
      perUser('Gateway, name: edge'),
    ],
    [
      'a Gateway with one bare route',
      1,
      attached('api'),
      attached('b'),
      policy('AuthPolicy', 'HTTPRoute, name: api'),
      perUser('Gateway, name: edge'),
    ],
    [
      'auth in a string or as a field',
      0,
      limit(`when: [{ predicate: "request.host == 'auth.example.com' || request.auth.x" }]`),
    ],
  ],
  'authorino-scope-overlap': [
    [
      'shards',
      0,
      direct('a', '--auth-config-label-selector=shard=a'),
      direct('b', "--auth-config-label-selector, 'shard in (b,c)'"),
    ],
    [
      'selectors on different keys',
      1,
      direct('a', '--auth-config-label-selector=shard=a'),
      direct('b', '--auth-config-label-selector=team=b'),
    ],
    [
      'different namespaces',
      0,
      direct('a', '--watch-namespace=a'),
      direct('b', '--watch-namespace=b'),
      authorino('c, namespace: c', ''),
    ],
    ['a Deployment beside a resource', 1, direct('a', '--watch-namespace=c'), authorino('c, namespace: c', '')],
    [
      'the Authorino that Kuadrant will create',
      1,
      flow('kuadrant.io/v1beta1', 'Kuadrant', 'k, namespace: k'),
      direct('a', '--watch-namespace=a'),
    ],
  ],
  'secret-in-wrong-namespace': [
    ['a volume', 1, secret('a'), mounting('b')],
    ['a Secret of that name that serves its own namespace', 0, secret('a'), mounting('a'), mounting('b')],
    ['a Secret that is supplied out of band', 0, mounting('b')],
    ['API keys', 1, secret('a'), apiKey()],
    ['API keys in all namespaces', 0, secret('a'), apiKey('allNamespaces: true')],
  ],
  'floating-image-tag': [
    ['latest', 1, image('a:latest')],
    ["a bundle's two images, once each", 2, bundle()],
    ['a word', 1, image('a:alpine')],
    ['a digest', 0, image('a:latest@sha256:00')],
    ['a related image', 1, pod('containers: [{ image: a:1, env: [{ name: RELATED_IMAGE_B, value: b:main }] }]')],
  ],
  'pod-security': [
    ['a plain container', 1, podIn('containers: [{ name: a }]')],
    ['the same under baseline', 0, enforcing('baseline'), podIn('containers: [{ name: a }]')],
    ['a host path under baseline', 1, enforcing('baseline'), podIn('volumes: [{ hostPath: { path: / } }]')],
    ['the same under privileged', 0, enforcing('privileged'), podIn('volumes: [{ hostPath: { path: / } }]')],
  ],
  'invalid-metadata': [
    ["a Service's name", 1, service('1st', '')],
    ["a role's name", 0, flow('rbac.authorization.k8s.io/v1', 'ClusterRole', "'system:Reader'")],
    ["a pod template's label", 1, deployment('a', 'on: true, app: a')],
  ],
};

describe.each(Object.keys(CASES))('%s', (id) => {
  test.each(CASES[id]!.map(([name, count, ...documents]) => ({ name, count, documents })))(
    '$name: $count',
    ({ count, documents }) => {
      const { findings } = runChecks(readManifests(stream(...documents), 'app.yaml'));
      expect(findings.filter(({ check }) => check === id)).toHaveLength(count);
    },
  );
});

test('an overlap that depends on where an object lands is a warning', () => {
  const text = stream(...two, service('web, namespace: x', 'selector: { tier: web }'));
  expect(
    runChecks(readManifests(text, 'app.yaml')).findings.filter(({ check }) => check === 'selector-overlap'),
  ).toMatchObject([{ severity: 'warning', message: expect.stringContaining('if they are applied to one namespace') }]);
});

test.each([
  [{ severity: 'fatal' }, 'a severity is'],
  [{ field: 'spec.replicas' }, 'a field is a list'],
])("a user's check that reports %j is an error", (problem, cause) => {
  const run = (input: any, report: any) => report(input.objects[0], { message: 'm', ...problem });
  const checks = [{ id: 'own', severity: 'error' as const, summary: 's', reason: 'r', remedy: 'r', run }];
  expect(runChecks(readManifests(secret('a'), 'app.yaml'), { checks }).findings).toMatchObject([
    { check: 'own', severity: 'error', message: expect.stringContaining(cause) },
  ]);
});
