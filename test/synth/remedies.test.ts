/** The remedies of the writers, and those that a chart prints, each followed. */
import { join } from 'node:path';
import type { Finding } from '../../src/core/finding';
import type { Plan, PlanObject } from '../../src/core/plan';
import { writeArgoCd } from '../../src/synth/argocd';
import { writeFlux } from '../../src/synth/flux';
import { shardTenants } from '../../src/synth/flux/shards';
import { refuseDeadlocks } from '../../src/synth/gitops/deadlocks';
import { releaseOf, upstreamRelease } from '../components/release/support';
import { alone, NO_KUADRANT, REDIS } from '../components/support';
import { describeWith } from '../support/needs';
import { type Case, followEach, lean, type Step } from '../support/remedies';
import { planOf } from '../support/stack';
import { chartsOf, SLOW, tryTemplate } from './helm/support';

const written =
  (write: typeof writeFlux): Step =>
  (plan) => {
    const warnings: Finding[] = [];
    Array.from(write(plan, { folder: '', warn: (finding) => void warnings.push(finding) } as never));
    return warnings;
  };

const repoUrl = 'https://git.example.com/platform.git';
const stack = (gitops: object, more?: object) => ({
  ...NO_KUADRANT,
  gitops: { repoUrl, path: 'prod', ...gitops },
  ...more,
});
const path = { 'gitops.path': 'clusters/prod' };

const EITHER_TOOL: Case[] = [
  ['gitops.repoUrl', stack({ repoUrl: undefined }), { [repoUrl]: { 'gitops.repoUrl': repoUrl } }],
  [
    'gitops.repoUrl',
    stack({ repoUrl: 'https://a:b@git.example.com/a' }),
    { 'in a Secret': { 'gitops.repoUrl': repoUrl } },
  ],
  ['gitops.path', stack({ path: undefined }), { 'clusters/prod': path }],
  ['gitops.path', stack({ path: '../prod' }), { "from the repository's root": path }],
  ['gitops.path', stack({ path: 'clusters\\prod' }), { 'Use "/"': path }],
];

describe('Argo CD', () => {
  const destination = { name: 'prod', server: 'https://prod.example.com' };
  followEach(
    [
      ...EITHER_TOOL,
      [
        'destination',
        stack({ argocd: { destination } }),
        { 'Remove one': { 'gitops.argocd.destination.name': undefined } },
      ],
      ['gitops.path', stack({ path: '.prod' }, { trustee: { tenants: [{ name: 'a' }] } }), { 'Rename it': path }],
    ],
    written(writeArgoCd as never),
  );
});

describe('Flux', () => {
  const sourceRef = { name: 'flux-system' };
  const overGit = { repoUrl: 'git://git.example.com/platform.git' };
  const encrypted = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a', namespace: 'a' }, sops: {} };
  const revision = (to: string) => ({ 'gitops.revision': to });

  followEach(
    [
      ...EITHER_TOOL,
      [
        'secretName',
        stack({ flux: { sourceRef, secretName: 'a' } }),
        { 'Remove it': { 'gitops.flux.secretName': undefined } },
      ],
      ['revision', stack({ revision: 'HEAD' }), { main: revision('main') }],
      [
        'revision',
        stack({ revision: 'v1.0.0' }),
        {
          'refs/tags/v1.0.0': revision('refs/tags/v1.0.0'),
          'refs/heads/v1.0.0': revision('refs/heads/v1.0.0'),
          'full hash': revision('a'.repeat(40)),
        },
      ],
      [
        'repoUrl',
        stack(overGit),
        { 'https://': { 'gitops.repoUrl': repoUrl }, 'gitops.flux.sourceRef.': { 'gitops.flux': { sourceRef } } },
      ],
      [
        'repoUrl',
        stack({ ...overGit, flux: { secretName: 'a' } }),
        { 'sourceRef in place of secretName': { 'gitops.flux': { sourceRef } } },
      ],
      [
        'options',
        stack({}, { extraObjects: [encrypted] }),
        { 'gitops.flux.decryptionSecretName': { 'gitops.flux.decryptionSecretName': 'keys' } },
      ],
    ],
    written(writeFlux),
  );

  test('the number of shards that a refusal names is enough', () => {
    const object = { manifest: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a'.repeat(250) } } };
    const tenants = new Map(
      Array.from({ length: 200 }, (_, at) => [`t${at}`, Array<PlanObject>(500).fill(object as never)]),
    );
    const shard = (count?: number) => shardTenants({ name: 'a' } as Plan, tenants, count);
    expect(() => shard()).toThrow('Raise it to 64.');
    expect(shard(64)).toHaveLength(64);
  });
});

test('a phase that would wait for ever is mended on the object that the user can annotate', () => {
  const withSecretIn = (phase: string) => {
    const annotations = { 'cdk8s-umbrella/phase': phase };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { ...REDIS.redis.configSecretRef, annotations } };
    return () => refuseDeadlocks(planOf(lean({ limitador: { storage: REDIS }, extraObjects: [secret] })));
  };
  expect(withSecretIn('policies')).toThrow(/Put Secret \S+ in the other's phase.*phase: workloads\./);
  expect(withSecretIn('workloads')).not.toThrow();
});

describeWith(['helm', 'upstream'], 'a chart', () => {
  /** What Helm says against some values. Empty when it takes them. */
  async function refusal(chart: string, values: object): Promise<string> {
    const { status, stderr } = await tryTemplate('helm', chart, values);
    return status === 0 ? '' : stderr;
  }
  const chartOf = (options: object, name = 'kuadrant') => join(chartsOf(lean(options)), name);
  const direct = (more: object) => chartOf(alone('authorino', 'direct', {}, more));
  const logRedact = { addFields: ['pin'] };

  test(
    'sends the user to a version that it takes, or else to the stack',
    async () => {
      const [older, newer] = [direct({ version: '1.4.4' }), direct({ version: '1.5.2' })];
      expect(await refusal(older, { authorino: { logRedact } })).toContain('Set version to 1.4.5,');
      expect(await refusal(older, { authorino: { logRedact }, version: '1.4.5' })).toBe('');
      expect(await refusal(older, { version: '1.5.2' })).toMatch(/version/);
      expect(await refusal(newer, { version: '1.5.2' })).toBe('');

      expect(await refusal(newer, { authorino: { name: 'a' } })).toContain('Set it in the stack');
      expect(await refusal(chartOf(alone('authorino', 'direct', { name: 'a' })), { authorino: { name: 'a' } })).toBe(
        '',
      );
      expect(await refusal(newer, { global: { image: 'a' } })).toContain('such as containerRegistry');
      expect(await refusal(newer, { containerRegistry: 'a.example/b' })).toBe('');
    },
    SLOW,
  );

  test(
    'of a release from files does not send the user to version',
    async () => {
      const files = (version: string) =>
        releaseOf(JSON.parse(JSON.stringify(upstreamRelease('1.4.6')).replaceAll('1.4.6', version)));
      const older = direct({ release: files('1.4.4') });
      expect(await refusal(older, { authorino: { logRedact } })).toContain(
        'Make the chart from a stack of 1.4.5 or later',
      );
      expect(await refusal(direct({ release: files('1.4.6') }), { authorino: { logRedact } })).toBe('');
    },
    SLOW,
  );

  test(
    'of a tenant says which ways out the operator refuses',
    async () => {
      const chart = chartOf({ ...NO_KUADRANT, trustee: { tenants: [{ name: 'a' }] } }, 'trustee-tenant');
      const half = { name: 'a', sessionStore: { type: 'Redis' } };
      const whole = { name: 'a', sessionStore: { type: 'Redis', urlSecretRef: { name: 'a', key: 'a' } } };
      expect(await refusal(chart, half)).toContain(
        'or both. With mode: operator, that works only if you use mode: direct',
      );
      expect(await refusal(chart, whole)).toBe('');
      expect(await refusal(chart, { name: 'trustee-operator-system' })).toContain('Choose another name.');
    },
    SLOW,
  );
});
