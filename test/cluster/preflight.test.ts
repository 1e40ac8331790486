import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { type KuadrantStackProps, type Plan, Resource } from '../../src';
import { apply, pending } from '../../src/cluster/apply';
import { diff } from '../../src/cluster/diff';
import { preflight } from '../../src/cluster/preflight';
import { survey } from '../../src/cluster/rollout/survey';
import { formatFinding } from '../../src/core/finding';
import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, eventually, START_TIMEOUT, writeKubeconfig } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { find, manifestsOf, planOf } from '../support/stack';
import { CERT_MANAGER_CRDS, GATEWAY_CRDS, type Intercept, isWrite, NS, Rig, stubCrd } from './support/rig';

/** A self-signed certificate and its key, as a Secret's data. */
function keyPair(key: 'ec' | 'rsa') {
  const cwd = scratch();
  const type = key === 'ec' ? ['ec', '-pkeyopt', 'ec_paramgen_curve:P-256'] : ['rsa:2048'];
  const args = [
    'req',
    '-x509',
    '-newkey',
    ...type,
    '-nodes',
    '-days',
    '2',
    '-subj',
    '/CN=test',
    '-keyout',
    'key',
    '-out',
    'crt',
  ];
  execFileSync('openssl', args, { cwd, stdio: 'ignore' });
  const [certificate, secret] = ['crt', 'key'].map((file) => readFileSync(join(cwd, file), 'base64'));
  return { 'tls.crt': certificate!, 'tls.key': secret!, 'ca.crt': certificate! };
}

describeWith([...CONTROL_PLANE, 'openssl'], 'preflight', () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start();
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  /** One rule's findings as text. Each must have a remedy, and nothing may be written. */
  async function findings(check: string, stack: KuadrantStackProps | Plan = {}, more?: Intercept): Promise<string> {
    const intercept: Intercept = (request, send) => {
      expect(isWrite(request)).toBe(false);
      return more ? more(request, send) : send();
    };
    const result = await rig.session('objects' in stack ? stack : planOf(stack), intercept, (session) =>
      preflight(session, 'apply'),
    );
    expect(result.findings.filter(({ remedy }) => !remedy)).toEqual([]);
    return result.findings
      .filter((finding) => finding.check === check)
      .map(formatFinding)
      .join('\n');
  }
  const crd = (name: string) => structuredClone(find(manifestsOf(), 'CustomResourceDefinition', name));
  const tenant = (name: string, more = {}) => ({
    kuadrantOperator: { enabled: false },
    trustee: { tenants: [{ name, ...more }] },
  });

  test('missing Gateway API, provider and cert-manager are named, and apply then writes nothing', async () => {
    const text = await findings('missing-api', { trustee: { tenants: [{ name: 'a' }] } });
    expect(text).toMatch(/^error: kuadrant-operator needs Gateway API/m);
    expect(text).toMatch(/^error: kuadrant-operator needs a gateway provider/m);
    expect(text).toMatch(/^error: trustee-tenant needs cert-manager/m);
    const before = await rig.state();
    expect((await rig.umbrella('apply', {})).status).toBe(1);
    expect([await rig.state(), await rig.list('Lease', 'default')]).toEqual([before, []]);
    await rig.cp.installCrds([...GATEWAY_CRDS, ...CERT_MANAGER_CRDS]);
    expect(await findings('missing-api')).toBe('');
    expect(await findings('missing-api', { crds: { enabled: false } })).toMatch(/needs its own CRDs/);
  });

  test.each([
    ['v1.27.9-gke.1', /runs Kubernetes 1.27/],
    ['v1.28.0', /^$/],
    ['v1.100.0', /^$/],
  ])('Kubernetes %s', async (gitVersion, expected) => {
    const intercept: Intercept = async ({ path }, send) =>
      path === '/version' ? { status: 200, headers: {}, body: { gitVersion } } : send();
    expect(await findings('kubernetes-version', tenant('a'), intercept)).toMatch(expected);
  });

  test('missing permissions, of someone who may not read and of someone who may only read', async () => {
    await rig.create({ kind: 'ServiceAccount', metadata: { name: 'guest', namespace: 'default' } });
    const run = async () =>
      (await rig.umbrella('preflight', {}, '--kubeconfig', await rig.cp.kubeconfigFor('default', 'guest'))).stdout;
    expect(await run()).toMatch(/you lack permission to get, create, patch deployments.apps in kuadrant-system/);
    await rig.create({
      kind: 'ClusterRole',
      metadata: { name: 'reader' },
      rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }],
    });
    const subjects = [{ kind: 'ServiceAccount', name: 'guest', namespace: 'default' }];
    await rig.create({
      kind: 'ClusterRoleBinding',
      metadata: { name: 'reader' },
      subjects,
      roleRef: { kind: 'ClusterRole', name: 'reader' },
    });
    await eventually('the grant', async () =>
      /to create, patch clusterroles.rbac.authorization.k8s.io cluster-wide/.test(await run()),
    );
  });

  test('an exec plugin signs in, once, and KUBECONFIG files are merged', async () => {
    const { server, ca, token } = rig.cp.api;
    const folder = scratch();
    const script = `fs.appendFileSync(process.argv[1], 'x'); console.log(JSON.stringify({ status: { token: process.env.TOKEN } }))`;
    const exec = {
      command: process.execPath,
      args: ['-e', script, join(folder, 'calls')],
      env: [{ name: 'TOKEN', value: token }],
    };
    const files = [
      join(folder, 'absent'),
      writeKubeconfig(join(folder, 'first'), server, ca, { exec }),
      rig.cp.kubeconfig,
    ];
    writeFileSync(join(folder, 'umbrella.yaml'), '');
    expect((await umbrella(['preflight'], { cwd: folder, env: { KUBECONFIG: files.join(':') } })).status).toBe(0);
    expect(readFileSync(join(folder, 'calls'), 'utf8')).toBe('x');
  });

  test('a Secret that something will make is not asked for', async () => {
    const cwd = join(__dirname, 'cases/service-ca');
    const given = parse(readFileSync(join(cwd, 'umbrella.yaml'), 'utf8'));
    const stack = { ...given, include: [join(cwd, 'service.yaml')] };
    expect([await findings('secret', stack), await findings('service-ca', stack)]).toEqual(['', '']);
    expect(await findings('service-ca', { ...stack, openshift: false })).toMatch(/^warning: .*is not OpenShift/);
    expect(await findings('secret', { ...stack, include: [] })).toMatch(/^warning: .*declared to be made elsewhere/);
    expect(await findings('secret', { authorino: given.authorino })).toMatch(/^error: .*which does not exist/);
  });

  test('missing Secrets, and a restricted namespace', async () => {
    const redis = {
      limitador: { storage: { redis: { configSecretRef: { name: 'redis' } } } },
      imagePullSecrets: ['pull'],
    };
    expect(await findings('secret', redis)).toMatch(
      /^error: .*needs Secret kuadrant-system\/redis, which does not exist/m,
    );
    expect(await findings('secret', redis)).toMatch(/^warning: .*Secret kuadrant-system\/pull/m);
    expect(await findings('namespace', { createNamespace: false })).toMatch(/there is no namespace kuadrant-system/);
    await rig.create({
      kind: 'Namespace',
      metadata: { name: NS, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
    });
    for (const name of ['redis', 'pull']) await rig.create({ kind: 'Secret', metadata: { name, namespace: NS } });
    expect(await findings('secret', redis)).toBe('');
    expect(await findings('pod-security')).toMatch(/refuses the pods that an operator makes for authorino/);
    expect(
      await findings('pod-security', {
        kuadrantOperator: { enabled: false },
        authorino: { enabled: true, mode: 'direct' },
      }),
    ).toBe('');
    await rig.patch('Namespace', NS, { metadata: { labels: { 'pod-security.kubernetes.io/enforce': null } } });
  });

  test('unusable certificates, and a pod that is older than its certificate', async () => {
    const options = tenant('keys', { tokenSigner: { secretRef: { name: 'signer' } } });
    expect(await findings('secret', options)).toMatch(/^warning: .*in a namespace that this run creates/);
    await rig.create({ kind: 'Namespace', metadata: { name: 'keys' } });
    await rig.create({ kind: 'Secret', metadata: { name: 'signer', namespace: 'keys' } });
    const good = keyPair('ec');
    const faultWith = async (data: object, intercept?: Intercept) => {
      await rig.patch('Secret', 'signer', { data }, { namespace: 'keys' });
      return findings('secret', options, intercept);
    };
    const later: Intercept = async (_request, send) => ({
      ...(await send()),
      headers: { date: new Date(Date.now() + 3 * 86_400_000).toUTCString() },
    });
    expect(await faultWith({ ...good, 'tls.crt': btoa('text') })).toMatch(/^error: .*not a PEM certificate/);
    expect(await faultWith({ ...good, 'tls.key': keyPair('ec')['tls.key'] })).toMatch(/not the key of tls.crt/);
    expect(await faultWith(keyPair('rsa'))).toMatch(/the key is RSA, and it must be P-256/);
    expect(await faultWith(good, later)).toMatch(/the certificate expired/);
    expect(await faultWith(good)).toBe('');

    await rig.must('apply', options);
    expect((await rig.must('status', options)).stdout).toMatch(/trustee-tenant +keys .* Healthy/);
    const stale = await eventually('a renewal in a later second', async () => {
      await faultWith(keyPair('ec'));
      const outcome = await rig.umbrella('status', options);
      return outcome.status === 1 && outcome.stdout;
    });
    expect(stale).toMatch(/Stale\n +pod trustee-deployment-\S+ is older than the certificate in Secret keys\/signer/);
  });

  test('a CRD change that would drop a stored version or a field', async () => {
    const limitadors = crd('limitadors.limitador.kuadrant.io');
    limitadors.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.future = { type: 'string' };
    const records = crd('dnsrecords.kuadrant.io');
    records.spec.versions[0].name = 'v1beta7';
    await rig.cp.installCrds([limitadors, records]);
    expect(await findings('crd-change')).not.toContain('limitadors');
    await rig.create({ kind: 'Limitador', metadata: { name: 'plain', namespace: 'default' }, spec: {} });
    await rig.create({ kind: 'Limitador', metadata: { name: 'new', namespace: 'default' }, spec: { future: 'x' } });
    const text = await findings('crd-change');
    expect(text).toMatch(/error.*limitadors.*would drop spec.future from Limitador default\/new(?!, )/);
    expect(text).toMatch(/dnsrecords.*would drop the stored version v1beta7/);
    for (const { metadata } of [limitadors, records]) await rig.delete('CustomResourceDefinition', metadata.name);
  });

  test("a second Kuadrant, a GitOps tool's CRD, and a Kuadrant that manages its own children", async () => {
    const kuadrants = crd('kuadrants.kuadrant.io');
    kuadrants.metadata.annotations['argocd.argoproj.io/tracking-id'] = 'platform:x';
    await rig.cp.installCrds([kuadrants, stubCrd('KuadrantControlPlane', 'kuadrant.io', 'v1alpha1')]);
    await rig.create({ kind: 'Kuadrant', metadata: { name: 'old', namespace: 'default' } });
    expect(await findings('second-kuadrant')).toMatch(/Kuadrant default\/old: is already in the cluster/);
    expect(await findings('second-kuadrant', { resourceNamespace: 'default' })).toBe('');
    expect(await findings('ownership')).toMatch(/belongs to the Argo CD Application platform/);
    expect(await findings('self-managed-kuadrant')).toMatch(/^error: .*KuadrantControlPlane/);
    expect(await findings('self-managed-kuadrant', tenant('a'))).toBe('');
  });

  const own = (...objects: any[]) =>
    planOf({ kuadrantOperator: { enabled: false } }, (stack) =>
      objects.forEach((object, index) => new Resource(stack, `own${index}`, object)),
    );

  test('what the API server would refuse', async () => {
    const plan = own({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'typo', namespace: NS }, date: {} });
    expect(await findings('refused', plan)).toMatch(
      /ConfigMap kuadrant-system\/typo: the API server would refuse it: .*date/,
    );
  });

  test('diff masks Secrets, and still sees a changed value', async () => {
    const secret = (stringData: object) =>
      own({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'key', namespace: NS }, stringData });
    const diffOf = async (plan: Plan) =>
      (
        await rig.session(plan, undefined, async (session) =>
          diff(session, await pending(session, await survey(session))),
        )
      ).join('');
    const created = await diffOf(secret({ a: 'hunter2', b: 'same' }));
    await rig.session(secret({ a: 'hunter2', b: 'same' }), undefined, (session) => apply(session, () => undefined));
    expect(await diffOf(secret({ a: 'hunter2', b: 'same' }))).toBe('');
    const changed = await diffOf(secret({ a: 'hunter3', b: 'same' }));
    expect(changed).toMatch(/- +a: .\*\*\* \(before\).\n\+ +a: .\*\*\* \(after\).\n +b: .\*\*\*./);
    expect(created + changed).not.toMatch(/hunter|aHVudGVy|same|c2FtZQ/);
  });

  test('an inventory of a newer format is refused', async () => {
    const metadata = { name: 'umbrella-next', namespace: 'default', labels: { 'cdk8s-umbrella/inventory': 'next' } };
    await rig.create({ kind: 'ConfigMap', metadata, data: { formatVersion: '3' } });
    expect((await rig.umbrella('apply', {})).stderr).toMatch(/umbrella-next: formatVersion 3 is newer/);
  });
});
