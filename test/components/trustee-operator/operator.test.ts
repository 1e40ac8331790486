import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { parseAllDocuments } from 'yaml';
import { buildPlans, checkPlan, TrusteeOperator } from '../../../src';
import { isKept } from '../../../src/core/keep';
import { CONTROL_PLANE, START_TIMEOUT, startControlPlane } from '../../support/control-plane';
import { describeWith, UPSTREAM } from '../../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../../support/stack';
import { MICROSERVICES, only, refusals, refused, tenant } from '../trustee/support';

const HOME = 'trustee-operator-system';
const operator = { enabled: true };
const OPERATED = { name: HOME, mode: 'operator' } as const;
const kindsOf = (objects: readonly any[]) => [...new Set(objects.map(({ kind }) => kind))];

describe('trustee-operator', () => {
  test('has two kept CRDs, pinned images and a selector that no other operator shares', () => {
    const plan = planOf({ trustee: { operator } });
    const objects = plan.objects
      .filter(({ component }) => component?.endsWith('trustee-operator'))
      .map(({ manifest }) => manifest);
    expect(objects.filter(isKept).map(({ kind }) => kind)).toEqual([
      'Namespace',
      'CustomResourceDefinition',
      'CustomResourceDefinition',
    ]);
    const { selector, template } = find(objects, 'Deployment').spec;
    expect(selector.matchLabels).toEqual({
      'app.kubernetes.io/name': 'trustee-operator',
      'app.kubernetes.io/instance': 'trustee-operator',
    });
    const images = template.spec.containers[0].env.filter(({ name }: any) => name.includes('IMAGE'));
    expect(images.map(({ value }: any) => value.endsWith('v0.21.0'))).toEqual(Array(5).fill(true));
    expect(checkPlan(plan).filter(({ location }) => location.path?.includes('trustee'))).toEqual([]);
  });

  test('takes the registry for every image, and converts secrets with the image that it runs', () => {
    const containerOf = (more: object) =>
      find(manifestsOf(only({ operator: { ...operator, ...more } }, { containerRegistry: 'r.example' })), 'Deployment')
        .spec.template.spec.containers[0];
    expect(JSON.stringify(containerOf({}))).not.toMatch(/ghcr\.io|quay\.io/);
    expect(containerOf({ image: 'mine:1' }).env).toContainEqual({ name: 'OPERATOR_IMAGE_NAME', value: 'mine:1' });
  });

  test("keeps out of the stack's and a chart's namespace, which it would make privileged", () => {
    expect(errorsOf(only({ operator: { ...operator, namespace: 'kuadrant-system' } }))).toMatchObject([
      { field: 'trustee.operator.namespace' },
    ]);
    const app = new App();
    new TrusteeOperator(new Chart(app, 'chart', { namespace: 'apps' }), 'operator');
    expect(buildPlans(app)[0]!.objects.map(({ manifest }) => manifest)).toEqual(manifestsOf(only({ operator })));
    expect(() => new TrusteeOperator(app, 'again')).toThrow(/a cluster has one/);
  });

  test('declares how to tell that its kinds are healthy', () => {
    expect(planOf(only({ operator })).components[0]!.health).toMatchObject([
      { kind: 'KbsConfig', version: 'v1alpha1', conditions: [], readyField: 'isReady' },
      { kind: 'TrusteeConfig', version: 'v1alpha1', conditions: [], readyField: 'isReady' },
    ]);
  });
});

describe('a tenant in mode: operator', () => {
  test("gets a TrusteeConfig and its Role, and no workload, and leaves the operator's namespace alone", () => {
    const objects = tenant(OPERATED);
    expect(kindsOf(objects)).toEqual(['NetworkPolicy', 'Role', 'Issuer', 'Certificate', 'TrusteeConfig']);
    expect(find(objects, 'TrusteeConfig').spec).toEqual({
      profileType: 'Restricted',
      httpsSpec: { tlsSecretName: 'trustee-https' },
      attestationTokenVerificationSpec: { tlsSecretName: 'trustee-token-signer' },
    });
    const granted = find(objects, 'Role').rules.flatMap(({ resources }: any) => resources);
    expect(granted).toContain('trusteeconfigs');
    expect(granted).not.toContain('secrets');
    expect(checkPlan(planOf(only({ operator, tenants: [OPERATED] })))).toEqual([]);
  });

  test('is refused in another namespace, with the reason, unless the build is said to be multi-tenant', () => {
    expect(refusals({ mode: 'operator' })).toMatchObject([
      {
        field: 'trustee.tenants[0].mode',
        message: expect.stringMatching(/only in its own namespace, trustee-operator-system: in alpha/),
      },
    ]);
    const tenants = [{ name: 'alpha', mode: 'operator' }];
    expect(errorsOf(only({ operator: { namespace: 'alpha' }, tenants }))).toEqual([]);
    const objects = manifestsOf(only({ operator: { multiTenant: true }, tenants }));
    expect(find(objects, 'Namespace').metadata.labels['pod-security.kubernetes.io/enforce']).toBe('baseline');
    expect(kindsOf(objects)).toEqual(expect.arrayContaining(['ResourceQuota', 'LimitRange', 'TrusteeConfig']));
  });

  test.each<[string, object]>([
    ['deploymentType', MICROSERVICES],
    ['replicas', { replicas: 2 }],
    ['secrets', { secrets: [{ name: 'a', keys: ['k'] }] }],
    ['resourcePolicy', { resourcePolicy: { rego: 'package policy' } }],
    ['attestationPolicy', { attestationPolicy: { type: 'Permissive' } }],
    ['https.enabled', { https: { enabled: false } }],
    ['proxy.httpsProxy', { proxy: { httpsProxy: 'http://proxy' } }],
    ['podSecurity', { podSecurity: 'restricted' }],
  ])('is refused %s, which the operator would ignore', (field, options) => {
    expect(refused({ ...OPERATED, ...options })).toEqual([field]);
  });
});

describeWith(['upstream'], "trustee-operator beside upstream's own install", () => {
  const text = readFileSync(join(UPSTREAM, 'rendered/trustee-operator-0.21.0.yaml'), 'utf8');
  const theirs = parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);
  // The tests of the APIs hold the CRDs to upstream's.
  const ours = manifestsOf(only({ operator: { ...operator, crds: { enabled: false } } }));
  const nameOf = ({ kind, metadata }: any) => `${kind} ${metadata.namespace}/${metadata.name}`;
  const byName = (objects: any[], of: (object: any) => unknown) =>
    Object.fromEntries(objects.map((object) => [nameOf(object), of(object)]));

  test('has the same objects, permissions and bindings', () => {
    const permissions = ({ rules = [], roleRef, subjects }: any) => ({
      roleRef,
      subjects,
      allowed: rules
        .flatMap(({ apiGroups = [''], resources, nonResourceURLs, verbs }: any) =>
          apiGroups.flatMap((group: string) =>
            (resources ?? nonResourceURLs).flatMap((resource: string) =>
              verbs.map((verb: string) => `${verb} ${group}/${resource}`),
            ),
          ),
        )
        .sort(),
    });
    expect(byName(ours, permissions)).toEqual(byName(theirs, permissions));
  });

  test('runs the same container, but for the images that it deploys', () => {
    const [mine, upstream] = [ours, theirs].map(
      (objects) => find(objects, 'Deployment').spec.template.spec.containers[0],
    );
    expect(mine).toMatchObject({ ...upstream, env: upstream.env.map(({ name }: any) => ({ name })) });
  });
});

describeWith([...CONTROL_PLANE, 'upstream'], "a TrusteeConfig under upstream's own CRDs", () => {
  test(
    'is accepted with no field pruned',
    async () => {
      const cluster = await startControlPlane({ controllers: false });
      try {
        const folder = join(UPSTREAM, 'crds/trustee-operator');
        await cluster.installCrds(readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8')));
        await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: HOME } });
        const tlsConfig = { minVersion: '1.2', maxVersion: '1.3', ciphers: ['A'], groups: ['X25519'] } as const;
        for (const options of [
          { tlsConfig, ibmSE: { pvName: 'se' }, service: { type: 'NodePort' } },
          { resourcePolicy: { type: 'Permissive' } },
        ] as const) {
          const config = find(tenant({ ...OPERATED, ...options }), 'TrusteeConfig');
          const path = `/apis/${config.apiVersion}/namespaces/${HOME}/trusteeconfigs?fieldValidation=Strict&dryRun=All`;
          expect((await cluster.request('POST', path, config)).body.spec).toMatchObject(config.spec);
        }
      } finally {
        await cluster.stop();
      }
    },
    START_TIMEOUT,
  );
});
