import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../../src/core/finding';
import {
  add,
  documents,
  documentsIn,
  EVERYTHING,
  type Files,
  filesOf,
  LEAN,
  manifests,
  unmarked,
} from '../../support/gitops';
import { describeWith, UPSTREAM } from '../../support/needs';
import { find, planOf } from '../../support/stack';

const NAMESPACE = 'kuadrant-system';
const write = (...args: Parameters<typeof planOf>) => filesOf('olm', planOf(...args));
const csvOf = (files: Files) => documentsIn(files, /clusterserviceversion/)[0];
const RBAC = /Role|ServiceAccount/;

/** Who may do what and where, one line for each rule. A role that nothing binds is listed by its name. */
function grants(objects: any[], csv?: any): string[] {
  const lines = (who: string, where: string, rules: any[] = []) =>
    rules.map((rule) => `${who} ${where} ${JSON.stringify(rule, Object.keys(rule).sort())}`);
  const roles = objects.filter(({ kind }) => /Role$/.test(kind));
  const bound = new Set();
  const result = objects
    .filter(({ kind }) => /RoleBinding$/.test(kind))
    .flatMap(({ kind, metadata: { namespace = NAMESPACE }, roleRef, subjects = [] }) => {
      const role = roles.find(
        (it) =>
          it.kind === roleRef.kind &&
          it.metadata.name === roleRef.name &&
          (it.kind === 'ClusterRole' || (it.metadata.namespace ?? NAMESPACE) === namespace),
      );
      bound.add(role);
      const where = kind === 'RoleBinding' ? namespace : 'cluster';
      return subjects.flatMap((who: any) => lines(`${who.namespace}/${who.name}`, where, role?.rules ?? [roleRef]));
    });
  for (const role of roles) if (!bound.has(role)) result.push(...lines(role.metadata.name, role.kind, role.rules));
  for (const [key, where] of [
    ['permissions', NAMESPACE],
    ['clusterPermissions', 'cluster'],
  ] as const) {
    for (const { serviceAccountName, rules } of csv?.spec.install.spec[key] ?? []) {
      result.push(...lines(`${NAMESPACE}/${serviceAccountName}`, where, rules));
    }
  }
  return result.sort();
}

describe('a whole stack', () => {
  const plan = planOf({ ...EVERYTHING, containerRegistry: 'mirror.example.com/team' });
  const files = filesOf('olm', plan);
  /** The YAML format's objects, with trustee-operator where OLM puts it. */
  const expected = JSON.parse(
    JSON.stringify(manifests(plan)).replaceAll('"namespace":"trustee-operator-system"', `"namespace":"${NAMESPACE}"`),
  );
  const bundle = documentsIn(files, /^bundle\/manifests\//);
  const around = documentsIn(files, /^(before|after)\//);
  const csv = find(bundle, 'ClusterServiceVersion');
  const { deployments } = csv.spec.install.spec;
  const [, channel, entry] = documentsIn(files, /^catalog\/configs\//);

  test('holds every operator, and renames only those with a new selector', () => {
    const renamed = plan.components.flatMap(({ reselected = [] }) => reselected);
    expect(deployments).toHaveLength(6);
    for (const { name, label, spec } of deployments) {
      const original = name.replace(/-[0-9a-f]{6}$/, '');
      expect(name !== original).toBe(renamed.includes(original));
      expect({ metadata: { labels: label }, spec }).toEqual({
        metadata: { labels: find(manifests(plan), 'Deployment', original).metadata.labels },
        spec: find(manifests(plan), 'Deployment', original).spec,
      });
    }
  });

  test("declares exactly the YAML format's permissions", () => {
    expect(grants(manifests(plan)).length).toBeGreaterThan(100);
    expect(grants([...bundle, ...around], csv)).toEqual(grants(expected));
  });

  test('keeps the name of a role that an operator binds at run time, and leaves ServiceAccounts to OLM', () => {
    expect(find(bundle, 'ClusterRole', 'authorino-manager-role').rules.length).toBeGreaterThan(0);
    expect(bundle.filter(({ kind }) => /ServiceAccount|Binding/.test(kind))).toEqual([]);
    const accounts = csv.spec.install.spec.clusterPermissions.map((it: any) => it.serviceAccountName);
    for (const { spec } of deployments) expect(accounts).toContain(spec.template.spec.serviceAccountName);
  });

  test('has every other object once', () => {
    const other = ({ kind }: any) => !RBAC.test(kind) && !['Deployment', 'ClusterServiceVersion'].includes(kind);
    const placed = bundle.map((it) =>
      it.kind === 'CustomResourceDefinition' ? it : { ...it, metadata: { ...it.metadata, namespace: NAMESPACE } },
    );
    expect(unmarked([...placed, ...around].filter(other))).toEqual(unmarked(expected.filter(other)));
    expect(documentsIn(files, /^before\//).map(({ kind }) => kind)).toEqual(['Namespace', 'Namespace']);
    expect(documentsIn(files, /^after\/[36]0/).map(({ kind }) => kind)).toEqual(['Authorino', 'Limitador', 'Kuadrant']);
  });

  test('owns every served version of every CRD', () => {
    const served = manifests(plan)
      .filter(({ kind }) => kind === 'CustomResourceDefinition')
      .flatMap(({ metadata, spec }) =>
        spec.versions.filter((it: any) => it.served).map((it: any) => `${metadata.name} ${it.name}`),
      );
    expect(csv.spec.customresourcedefinitions.owned.map((it: any) => `${it.name} ${it.version}`)).toEqual(served);
    expect(entry.properties.filter(({ type }: any) => type === 'olm.gvk')).toHaveLength(served.length);
  });

  test('has nothing that OLM v1 refuses', () => {
    expect(Object.keys(files).filter((path) => path.startsWith('bundle/metadata/'))).toEqual([
      'bundle/metadata/annotations.yaml',
    ]);
    expect(Object.keys(csv.spec.customresourcedefinitions)).toEqual(['owned']);
    expect([...new Set(entry.properties.map(({ type }: any) => type))]).toEqual([
      'olm.package',
      'olm.gvk',
      'olm.csv.metadata',
    ]);
    expect(csv.spec.installModes.filter((mode: any) => mode.supported)).toEqual([
      { type: 'AllNamespaces', supported: true },
    ]);
  });

  test('has a schema in every part of the catalog, as opm splits it', () => {
    const parts = files['catalog/configs/kuadrant-umbrella/catalog.yaml']!.split(/^---$/m);
    expect(parts.map((part) => documents(part)[0]?.schema)).toEqual(['olm.package', 'olm.channel', 'olm.bundle']);
  });

  test('lists every image that the operators name, each under its own name', () => {
    const named = JSON.stringify(deployments).match(/mirror\.example\.com[^"]+/g) ?? [];
    expect(named.length).toBeGreaterThan(10);
    expect(csv.spec.relatedImages.map(({ image }: any) => image)).toEqual(expect.arrayContaining(named));
    expect(new Set(entry.relatedImages.map(({ name }: any) => name)).size).toBe(csv.spec.relatedImages.length + 1);
  });

  test('agrees with its image, its catalog and what installs it', () => {
    const { annotations } = documents(files['bundle/metadata/annotations.yaml'])[0];
    const labels = [...files['bundle/Dockerfile']!.matchAll(/^LABEL (.*)=(.*)$/gm)].map((match) => match.slice(1));
    expect(Object.fromEntries(labels)).toEqual(annotations);
    expect(annotations['operators.operatorframework.io.bundle.mediatype.v1']).toBe('registry+v1');
    expect(channel.entries).toEqual([{ name: csv.metadata.name, skipRange: `<${plan.version}` }]);
    expect(entry.image).toBe(`mirror.example.com/team/kuadrant-umbrella-bundle:v${plan.version}`);
    const install = documentsIn(files, /^install\//);
    expect(find(install, 'ClusterExtension').spec.source.catalog).toMatchObject({
      packageName: entry.package,
      channels: [channel.name],
      version: csv.spec.version,
    });
    expect(find(install, 'ClusterExtension').metadata.annotations['kustomize.toolkit.fluxcd.io/prune']).toBe(
      'disabled',
    );
    expect(find(install, 'Subscription').spec).toMatchObject({ name: entry.package, channel: channel.name });
  });

  describeWith(['upstream'], "beside upstream's bundles", () => {
    test('no Deployment has a new selector under an old name', () => {
      const read = (...path: string[]) => documents(readFileSync(join(UPSTREAM, ...path), 'utf8'));
      const theirs = [
        ...readdirSync(join(UPSTREAM, 'olm')).flatMap(
          (file) => read('olm', file)[0].spec?.install.spec.deployments ?? [],
        ),
        ...read('rendered/trustee-operator-0.21.0.yaml')
          .filter(({ kind }) => kind === 'Deployment')
          .map(({ metadata, spec }) => ({ name: metadata.name, spec })),
      ];
      const shared = deployments.filter(({ name }: any) => theirs.some((it) => it.name === name));
      expect(shared).toHaveLength(3);
      for (const { name, spec } of shared)
        expect(spec.selector).toEqual(theirs.find((it) => it.name === name).spec.selector);
    });
  });
});

test('writes the upgrade edge in the bundle and in the catalog', () => {
  const files = write({
    ...LEAN,
    olm: { packageName: 'acme', version: '2.0.0', replaces: '2.0.0-rc.10', skips: ['1.10.0'] },
  });
  const edge = { replaces: 'acme.v2.0.0-rc.10', skips: ['acme.v1.10.0'] };
  expect(csvOf(files)).toMatchObject({ metadata: { annotations: { 'olm.skipRange': '<2.0.0' } }, spec: edge });
  expect(documentsIn(files, /^catalog\/configs/)[1].entries).toEqual([
    { name: 'acme.v2.0.0', skipRange: '<2.0.0', ...edge },
  ]);
});

test.each([
  [{ olm: { version: '1.9.0', replaces: '1.10.0' } }, 'olm.replaces'],
  [{ olm: { version: '1.9.0-rc.1', skips: ['1.9.0'] } }, 'olm.skips[0]'],
  [{ olm: { packageName: 'kuadrant-operator' } }, 'olm.packageName'],
  [{ kuadrantOperator: { enabled: false } }, 'has no operator'],
])('refuses %j', (options, message) => expect(() => write({ ...LEAN, ...options })).toThrow(message));

describe('an operator with a namespace of its own', () => {
  const OWN = 'trustee-operator-system';
  function outcome(more: object, tenants: any[] = []) {
    const warnings: Finding[] = [];
    const trustee = { operator: { enabled: true }, tenants };
    const files = filesOf(
      'olm',
      planOf({ ...LEAN, containerRegistry: 'r.example.com/a', olm: { noServiceAccount: true }, trustee, ...more }),
      '',
      warnings,
    );
    return {
      namespace: find(documents(files['install/olm-v1.yaml']), 'ClusterExtension').spec.namespace,
      bundled: csvOf(files).spec.install.spec.deployments.some(({ name }: any) => name.startsWith('trustee')),
      beside: documentsIn(files, /^after\//)
        .filter(({ kind }) => kind === 'Deployment')
        .map(({ metadata }) => metadata.namespace),
      warnings: warnings.map(({ message }) => message),
    };
  }

  test("joins the stack's, with a warning", () => {
    const warnings = [expect.stringContaining(`runs in ${NAMESPACE} and not in ${OWN}`)];
    expect(outcome({})).toEqual({ namespace: NAMESPACE, bundled: true, beside: [], warnings });
  });

  test('keeps it when it is alone', () => {
    expect(outcome({ kuadrantOperator: { enabled: false } })).toEqual({
      namespace: OWN,
      bundled: true,
      beside: [],
      warnings: [],
    });
  });

  test('stays out of the bundle when it has a tenant there', () => {
    const warnings = [expect.stringContaining('is written beside the bundle')];
    expect(outcome({}, [{ name: OWN, mode: 'operator' }])).toEqual({
      namespace: NAMESPACE,
      bundled: false,
      beside: [OWN],
      warnings,
    });
  });
});

test.each([
  [{}, ['olm.serviceAccountName']],
  [{ serviceAccountName: 'installer' }, []],
  [{ noServiceAccount: true }, []],
])('with %j, the warnings about the account that an earlier OLM v1 needs are %j', (olm, fields) => {
  const warnings: Finding[] = [];
  filesOf('olm', planOf({ ...LEAN, containerRegistry: 'r.example.com/a', olm }), '', warnings);
  expect(warnings.map(({ field }) => field)).toEqual(fields);
});

test('warns while the images have no registry', () => {
  const warnings: Finding[] = [];
  filesOf(
    'olm',
    planOf({ ...LEAN, olm: { bundleImage: 'quay.example.com/a/b:1', noServiceAccount: true } }),
    '',
    warnings,
  );
  expect(warnings).toMatchObject([{ severity: 'warning', field: 'olm.catalogImage' }]);
});

test("adds no second OperatorGroup to OLM's own namespace", () => {
  const kinds = (namespace: string) =>
    documents(write({ ...LEAN, namespace })['install/olm-v0.yaml']).map(({ kind }) => kind);
  expect(kinds('openshift-operators')).toEqual(['CatalogSource', 'Subscription']);
  expect(kinds('kuadrant')).toEqual(['CatalogSource', 'OperatorGroup', 'Subscription']);
});

test("keeps a user's objects out of the bundle, and the name of a role that one binds", () => {
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'dns-operator-manager-role' };
  const files = write(LEAN, (stack) => {
    add(stack, 'v1 Secret', 'pull', { metadata: { namespace: NAMESPACE } });
    add(stack, 'rbac.authorization.k8s.io/v1 RoleBinding', 'mine', {
      roleRef,
      subjects: [{ kind: 'User', name: 'me' }],
    });
  });
  expect(documents(files['before/10-config.yaml']).map(({ kind }) => kind)).toEqual(['RoleBinding', 'Secret']);
  expect(Object.keys(files)).toContain('bundle/manifests/dns-operator-manager-role.clusterrole.yaml');
});

test('applies afterwards what OLM would drop from a ServiceAccount', () => {
  const plan = planOf(LEAN);
  const annotations = { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::1:role/dns' };
  const account = find(manifests(plan), 'ServiceAccount', 'dns-operator-controller-manager');
  const annotated = { ...account, metadata: { ...account.metadata, annotations } };
  const objects = plan.objects.map((it) => (it.manifest === account ? { ...it, manifest: annotated } : it));
  expect(documents(filesOf('olm', { ...plan, objects })['after/10-config.yaml'])).toEqual([annotated]);
});
