import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, JsonPatch } from 'cdk8s';
import { KuadrantStack, type KuadrantStackProps, Phase, setPhase } from '../../../src';
import type { Schema } from '../../../src/apis/schema';
import { stackSchema } from '../../../src/components/stack/schema';
import type { Finding } from '../../../src/core/finding';
import { packageInfo } from '../../../src/core/package-info';
import { PATH_FORMATS, readStackFile } from '../../../src/stack-file';
import { fileOptionsIn } from '../../../src/stack-file/spec';
import { stackCrd } from '../../../src/synth/controller/crd';
import { controllerRules } from '../../../src/synth/controller/permissions';
import { allow, compact } from '../../../src/synth/controller/rules';
import { planOfSpec } from '../../../src/synth/controller/spec';
import { schemaWith } from '../../../src/synth/helm/exposed';
import { readTree, scratch, umbrella } from '../../support/cli';
import { documents, documentsIn, EVERYTHING, filesOf } from '../../support/gitops';
import { ROOT } from '../../support/needs';
import { find, planOf } from '../../support/stack';

// The image's files exist only after a build. test/cli/bundle.test.ts runs them.
jest.mock('../../../src/synth/controller/image', () => ({ imageFiles: () => [] }));

const STACK = { crds: { enabled: false }, controller: { image: 'registry.example.com/team/umbrella:1' } };
const write = (options: object = {}, extend?: (stack: KuadrantStack) => void, warnings?: Finding[]) =>
  filesOf('controller', planOf({ ...STACK, ...options }, extend), '', warnings);
const specIn = (files: Record<string, string>) => documents(files['install/30-stack.yaml'])[0].spec;
const configMap = (name: string, more = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...more } });
const RBAC = 'rbac.authorization.k8s.io';
const rbac = (kind: string, body: object) => ({ apiVersion: `${RBAC}/v1`, kind, metadata: { name: 'own' }, ...body });

async function synth(stack: object, files: Record<string, string> = {}) {
  const cwd = scratch({ 'umbrella.yaml': JSON.stringify({ ...STACK, ...stack }), ...files });
  const outcome = await umbrella(['synth', '--format', 'controller'], { cwd });
  return { ...outcome, files: outcome.status === 0 ? readTree(join(cwd, 'dist')) : {} };
}

describe('the resource', () => {
  test('has the options as its spec, with no default filled in', async () => {
    const options = { version: '1.4.6', trustee: { tenants: [{ name: 'a' }] } };
    expect(specIn((await synth(options)).files)).toEqual({ ...STACK, ...options });
  });

  test('holds what the stack file includes', async () => {
    const { files, stderr } = await synth({ include: ['own.yaml'] }, { 'own.yaml': JSON.stringify(configMap('a')) });
    expect(stderr).not.toContain('warning');
    expect(specIn(files)).toEqual({ ...STACK, extraObjects: [configMap('a', { namespace: 'kuadrant-system' })] });
  });

  test("holds an app's own objects, in the phase that the app gave them", () => {
    const spec = specIn(write({}, (stack) => setPhase(new ApiObject(stack, 'a', configMap('a')), Phase.KUADRANT)));
    const own = planOfSpec(spec, 'kuadrant').objects.find(({ manifest }) => manifest.metadata.name === 'a');
    expect(own?.phase).toBe(Phase.KUADRANT);
  });

  test('is refused when an app changes a component with code', () => {
    const patch = (stack: KuadrantStack) =>
      stack.node
        .findAll()
        .filter(ApiObject.isApiObject)
        .find(({ kind }) => kind === 'Kuadrant')!
        .addJsonPatch(JsonPatch.add('/metadata/annotations', { a: 'b' }));
    expect(() => write({}, patch)).toThrow(/only the options.* Kuadrant kuadrant-system\/kuadrant\n.*"patches"/);
  });

  test.each<[object, RegExp]>([
    [{ controller: {} }, /umbrella.yaml:1: controller.image: is missing/],
    [{ mcpGateway: { enabled: false, crds: { from: '.' } } }, /mcpGateway.crds.from: names a file or a chart/],
    [{ extraObjects: [{ ...configMap('key'), kind: 'Secret' }] }, /Secret kuadrant-system\/key: would be written/],
    [
      { controller: { ...STACK.controller, stateNamespace: 'umbrella-system' } },
      /stateNamespace: .* is deleted with it/,
    ],
    [{ namespace: 'umbrella-system' }, /umbrella-system is the controller's own namespace/],
    [{ extraObjects: [rbac('Role', { rules: [allow('', '*', 'get')] })] }, /Role kuadrant-system\/own: grants "\*"/],
    [{ extraObjects: [{ ...configMap('big'), data: { a: 'a'.repeat(1_000_000) } }] }, /has room for 1000000/],
  ])('is refused, case %#', async (stack, message) => {
    expect(await synth(stack)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});

describe('a spec', () => {
  /** For each option that names a file, a spec that sets it. */
  function settings(schema: Schema, wrap: (value: unknown) => unknown = (value) => value): unknown[] {
    if (PATH_FORMATS.includes(schema.format)) return [wrap('missing')];
    if (schema.items) return settings(schema.items, (item) => wrap([item]));
    const required = Object.fromEntries((schema.required ?? []).map((key) => [key, 'a']));
    return Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
      settings(field, (value) => wrap({ ...required, [key]: value })),
    );
  }

  test('that names a file or a chart is refused before anything is read', () => {
    const specs = settings(stackSchema);
    expect(specs).toEqual(expect.arrayContaining([{ include: ['missing'] }, { release: { chart: 'missing' } }]));
    for (const spec of [...specs, { Include: ['missing'] }, { addons: [{ name: 'cert-manager' }] }])
      expect(() => planOfSpec(spec, 'a')).toThrow(/^error: spec\.\S+: names a file or a chart/);
  });

  test('with a misspelt key, or with extends, is refused', () => {
    expect(() => planOfSpec({ limitador: { replica: 2 } }, 'a')).toThrow(/spec.limitador.replica: .*\n.*"replicas"/);
    expect(() => planOfSpec({ extends: 'base.yaml' }, 'a')).toThrow('spec.extends: unknown key');
  });
});

test('umbrella check finds nothing wrong with install/', async () => {
  const { status, stdout } = await umbrella(['check', 'install', '--output', 'json'], { cwd: scratch(write()) });
  expect({ status, findings: JSON.parse(stdout).findings }).toEqual({ status: 0, findings: [] });
});

test("the pods follow the stack's settings", () => {
  const controller = { ...STACK.controller, stateNamespace: 'platform' };
  const shared = {
    highAvailability: true,
    imagePullSecrets: ['pull'],
    scheduling: { nodeSelector: { role: 'infra' } },
  };
  const [{ spec }] = documents(write({ ...shared, controller })['install/20-controller.yaml']);
  expect(spec.replicas).toBe(2);
  expect(spec.template.spec).toMatchObject({
    imagePullSecrets: [{ name: 'pull' }],
    nodeSelector: { role: 'infra' },
    containers: [{ image: controller.image, args: expect.arrayContaining(['--state-namespace=platform']) }],
  });
});

test("with monitoring, a PodMonitor selects the controller's metrics port", () => {
  const objects = documents(
    write({ monitoring: { enabled: true, labels: { release: 'a' } } })['install/20-controller.yaml'],
  );
  const [{ metadata, spec }, { template }] = [find(objects, 'PodMonitor'), find(objects, 'Deployment').spec];
  expect(metadata.labels.release).toBe('a');
  expect(template.metadata.labels).toMatchObject(spec.selector.matchLabels);
  expect(template.spec.containers[0].ports).toContainEqual({
    name: spec.podMetricsEndpoints[0].port,
    containerPort: 8080,
  });
});

test('the CRD fits in the annotation of a client-side apply', () => {
  // Go writes these three characters as six each.
  expect(JSON.stringify(stackCrd({})).replace(/[<>&]/g, '......').length).toBeLessThan(230_000);
});

describe('the permissions', () => {
  const rulesOf = (options: KuadrantStackProps) => controllerRules(planOf({ ...options, crds: { enabled: false } }));
  const usual = rulesOf({});

  test('are listed, and neither escalate nor bind', () => {
    expect(JSON.stringify(usual)).not.toMatch(/\*|escalate|"bind"|impersonate/);
  });

  test('are the same for every example, so that a change of options needs no new role', () => {
    const files = readdirSync(join(ROOT, 'examples'), { recursive: true, encoding: 'utf8' });
    const stacks = files
      .filter((file) => file.endsWith('umbrella.yaml'))
      .map((file) => ({ ...readStackFile(join(ROOT, 'examples', file)).options, include: undefined }))
      .filter(({ include: _, ...options }) => fileOptionsIn(options).length === 0);
    const direct = { controller: {}, authorino: { mode: 'direct' }, limitador: { mode: 'direct' } };
    expect(stacks.length).toBeGreaterThan(5);
    for (const stack of [...stacks, direct, EVERYTHING, { ...EVERYTHING, version: '1.4.2' }])
      expect(rulesOf({ ...stack, extraObjects: [] } as KuadrantStackProps)).toEqual(usual);
  });

  test("grow by what the user's own objects need", () => {
    const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: 'view' };
    const extraObjects = [
      { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'a' } },
      rbac('Role', { rules: [allow('batch', 'jobs', 'get')] }),
      rbac('RoleBinding', { roleRef }),
    ];
    const added = [
      allow('networking.k8s.io', 'ingresses', 'get list watch create update patch delete'),
      allow('batch', 'jobs', 'get'),
      { ...allow(RBAC, 'clusterroles', 'bind'), resourceNames: ['view'] },
    ];
    expect(rulesOf({ extraObjects })).toEqual(compact([...usual, ...added]));
  });

  test("are not aggregated, whatever the stack's labels", () => {
    const files = write({ commonLabels: { [`${RBAC}/aggregate-to-edit`]: 'true' } });
    const role = find(documents(files['install/10-permissions.yaml']), 'ClusterRole');
    expect(Object.keys(role.metadata.labels).join()).not.toContain('aggregate');
  });
});

describe('the OLM bundle', () => {
  const warnings: Finding[] = [];
  const files = write({ crds: {} }, undefined, warnings);
  const bundled = documentsIn(files, /^olm\/bundle\/manifests/);
  const { spec, metadata } = find(bundled, 'ClusterServiceVersion');
  const installed = documentsIn(files, /^install\/[12]/);

  test('holds the controller alone, and depends on nothing', () => {
    expect(bundled.map(({ metadata }) => metadata.name)).toEqual([metadata.name, 'kuadrantstacks.cdk8s-umbrella.io']);
    expect(spec.customresourcedefinitions).toEqual({ owned: [expect.objectContaining({ kind: 'KuadrantStack' })] });
    expect(Object.keys(files).filter((path) => path.includes('/metadata/'))).toEqual([
      'olm/bundle/metadata/annotations.yaml',
    ]);
    expect(spec.install.spec).toMatchObject({
      clusterPermissions: [{ rules: find(installed, 'ClusterRole').rules }],
      deployments: [{ spec: find(installed, 'Deployment').spec }],
    });
    expect(documentsIn(files, /^olm\/before/).map(({ kind }) => kind)).toEqual(['Namespace']);
    expect(documentsIn(files, /^olm\/after/)).toEqual(documents(files['install/30-stack.yaml']));
  });

  test("has this package's version, and images beside the controller's", () => {
    const { version } = packageInfo();
    expect(metadata.name).toBe(`kuadrant-umbrella-controller.v${version}`);
    expect(files['olm/install/olm-v0.yaml']).toContain(
      'registry.example.com/team/kuadrant-umbrella-controller-catalog',
    );
    expect(warnings).toEqual([]);
  });

  test('is never an upgrade of the bundle that owns the CRDs of Kuadrant', () => {
    const named = write({ olm: { packageName: 'ours' } });
    expect(named['olm/bundle/metadata/annotations.yaml']).toContain('package.v1: ours-controller\n');
  });
});

test('charts know of the controller option only when their stack sets it', () => {
  const schemaOf = (options: object) =>
    schemaWith(planOf(options), { options: [], manifests: new Map(), rules: [] }).properties;
  expect(schemaOf({ crds: STACK.crds })).not.toHaveProperty('controller');
  expect(schemaOf(STACK)).toHaveProperty('controller');
});
