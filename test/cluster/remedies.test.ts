/** The remedies of preflight that name an option, each followed against one API server. Nothing is rolled out. */
import { preflight } from '../../src/cluster/preflight';
import type { Session } from '../../src/cluster/session';
import type { Finding } from '../../src/core/finding';
import { releaseOf, upstreamRelease } from '../components/release/support';
import { alone, NO_KUADRANT, REDIS } from '../components/support';
import { CONTROL_PLANE, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { type Change, changed } from '../support/remedies';
import { find, manifestsOf, planOf } from '../support/stack';
import { CERT_MANAGER_CRDS, GATEWAY_CRDS, KUADRANT_OPERATOR, NS, Rig } from './support/rig';

const crdsOf = (options: object = {}) =>
  structuredClone(manifestsOf(options).filter(({ kind }) => kind === 'CustomResourceDefinition'));

// The tests run in order, and each leaves more in the cluster.
describeWith([...CONTROL_PLANE, 'upstream'], 'following a remedy of preflight', () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ controllers: false });
    await rig.cp.installCrds([...GATEWAY_CRDS, ...CERT_MANAGER_CRDS]);
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  type Mode = 'apply' | 'migrate';
  const findingsOf = async (options: object, mode: Mode = 'apply'): Promise<Finding[]> =>
    (await rig.session(planOf(options), undefined, (session) => preflight(session, mode))).findings;

  /** Each change must end the finding whose remedy has its phrase, and leave no error. */
  async function follow(options: object, ways: Record<string, Change>, mode?: Mode): Promise<void> {
    const before = await findingsOf(options, mode);
    for (const [phrase, change] of Object.entries(ways)) {
      expect(before.map(({ remedy }) => remedy).join('\n')).toContain(phrase);
      const { message } = before.find(({ remedy }) => remedy?.includes(phrase))!;
      const after = await findingsOf(changed(options, change), mode);
      const left = after.filter((each) => each.severity === 'error' || each.message === message);
      expect({ phrase, left }).toEqual({ phrase, left: [] });
    }
  }
  const slowly = (name: string, body: () => Promise<void>) => test(name, body, START_TIMEOUT);

  slowly('for an API that the stack could bring or do without', async () => {
    const direct = (own: object, more?: object) => alone('authorino', 'direct', own, more);
    await follow(direct({}, { crds: { enabled: false } }), { 'crds.enabled to true.': { 'crds.enabled': true } });
    await follow(direct({ crds: { enabled: false } }), {
      'crds.enabled to true in the options of authorino': { 'authorino.crds.enabled': true },
    });
    await follow(direct({ serviceMonitor: { enabled: true } }, { monitoring: { enabled: true } }), {
      'monitoring and serviceMonitor off': { monitoring: undefined, 'authorino.serviceMonitor': undefined },
    });
    await follow({ dnsOperator: { enabled: false } }, { 'dnsOperator.enabled: true': { 'dnsOperator.enabled': true } });
    await follow(
      { ...NO_KUADRANT, trustee: { tenants: [{ name: 'trustee-operator-system', mode: 'operator' }] } },
      {
        'trustee.operator.enabled': { 'trustee.operator.enabled': true },
        'mode: direct': { 'trustee.tenants': [{ name: 'a' }] },
      },
    );
  });

  slowly('for a namespace and a Secret that are not there', async () => {
    await follow(alone('limitador', 'direct', {}, { createNamespace: false }), {
      'let the stack': { createNamespace: true },
    });
    await rig.create({ kind: 'Namespace', metadata: { name: NS } });
    await follow(alone('limitador', 'direct', { storage: REDIS }), {
      'checks.external': { 'checks.external': [{ kind: 'Secret', namespace: NS, ...REDIS.redis.configSecretRef }] },
    });
  });

  slowly("for another install's CRDs, which it offers to leave only where a component has all of its own", async () => {
    const [authConfigs, authorinos] = ['authconfigs.authorino', 'authorinos.operator.authorino'].map((start) => {
      const name = `${start}.kuadrant.io`;
      return { ...find(crdsOf(), 'CustomResourceDefinition', name), metadata: { name } };
    });
    await rig.cp.installCrds([authConfigs]);
    const { remedy } = (await findingsOf(alone('authorino', 'operator'))).find(({ check }) => check === 'ownership')!;
    expect(remedy).toBe('Take it over with umbrella migrate.');
    await rig.cp.installCrds([authorinos]);
    await follow({}, { 'crds.enabled to false in the options of authorino': { 'authorino.crds.enabled': false } });
  });

  slowly('for a CRD that would lose data, and for a second Kuadrant', async () => {
    const crds = crdsOf(alone('limitador', 'operator'));
    crds[0].spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.future = { type: 'string' };
    await rig.cp.installCrds([...crds, find(crdsOf(), 'CustomResourceDefinition', 'kuadrants.kuadrant.io')]);
    await rig.create({ kind: 'Limitador', metadata: { name: 'new', namespace: 'default' }, spec: { future: 'x' } });
    const from = { 'limitador.crds.from': releaseOf(crds).manifests };
    await follow({}, { 'crds.from in the options of limitador': from }, 'migrate');

    // Under the controller an approval stays in the spec, so it covers one loss and not the CRD.
    const lossesWith = async (...acceptedLosses: string[]) => {
      const look = (session: Session) => preflight(session, 'migrate');
      const { findings } = await rig.session(planOf(), undefined, look, { resource: 'kuadrant', acceptedLosses });
      return findings.flatMap(({ remedy }) => /--accept-loss (\S+)\./.exec(remedy ?? '')?.[1] ?? []);
    };
    const ids = await lossesWith(crds[0].metadata.name);
    expect(ids).toEqual([expect.stringMatching(/^loss-\w+$/)]);
    expect(await lossesWith(...ids)).toEqual([]);
    await rig.create({ kind: 'Limitador', metadata: { name: 'newer', namespace: 'default' }, spec: { future: 'y' } });
    expect(await lossesWith(...ids)).toHaveLength(1);
    await rig.delete('Limitador', 'newer', 'default');
    await rig.delete('Limitador', 'new', 'default');

    await rig.create({ kind: 'Kuadrant', metadata: { name: 'old', namespace: 'default' } });
    await follow({}, { 'resourceNamespace to default': { resourceNamespace: 'default' } }, 'migrate');
    const outcome = await rig.umbrella('migrate', { resourceNamespace: 'default' }, '--to-helm', '--dry-run');
    expect(outcome.stderr).toContain('Set kuadrantOperator.resource.name to old');
    const renamed = { resourceNamespace: 'default', kuadrantOperator: { resource: { name: 'old' } } };
    await rig.must('migrate', renamed, '--to-helm', '--dry-run');
    await rig.delete('Kuadrant', 'old', 'default');
  });

  slowly('for a variable that protects, and for another line', async () => {
    const kuadrantOperator = {
      istioGatewayControllerNames: ['a.example/b'],
      services: { ratelimit: { failureMode: 'deny' } },
    };
    await rig.create(
      find(manifestsOf({ version: '1.4.6', kuadrantOperator } as never), 'Deployment', KUADRANT_OPERATOR),
    );
    const [names, mode] = ['istioGatewayControllerNames', 'services.ratelimit.failureMode'].map(
      (key) => `kuadrantOperator.${key}`,
    ) as [string, string];
    const stated = { version: '1.4.6', kuadrantOperator };
    await follow(
      changed(stated, { [mode]: undefined }),
      { [`set ${mode} to "deny"`]: { [mode]: 'deny' }, 'set it to "allow"': { [mode]: 'allow' } },
      'migrate',
    );
    await follow(changed(stated, { [names]: undefined }), { 'set it to []': { [names]: [] } }, 'migrate');
    await follow({ kuadrantOperator }, { 'set version: 1.4.6 and': { version: '1.4.6' } }, 'migrate');
    await follow(
      { kuadrantOperator, release: releaseOf(upstreamRelease('1.5.2')) },
      { 'set version: 1.4.6 in place of release': { version: '1.4.6', release: undefined } },
      'migrate',
    );
  });

  slowly('for an operator that Flux runs elsewhere, and for a claim that would go', async () => {
    const authorino = alone('authorino', 'operator', { crds: { enabled: false } });
    const { metadata, spec } = find(manifestsOf(authorino), 'Deployment', 'authorino-operator');
    const labels = { 'kustomize.toolkit.fluxcd.io/name': 'platform' };
    await rig.create({ kind: 'Deployment', metadata: { name: metadata.name, namespace: 'default', labels }, spec });
    await follow(authorino, { "switch this stack's off": { 'authorino.operator.enabled': false } });

    await rig.create({
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'limitador-limitador', namespace: NS },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    });
    await follow(alone('limitador', 'operator', { crds: { enabled: false } }), {
      'State the disk storage': { 'limitador.storage': { disk: {} } },
    });
  });
});
