import { podSecurityBreaches } from '../../src/checks/lib/pod-security';
import { toYamlStream } from '../../src/synth/yaml/emit';
import { umbrella } from '../support/cli';
import { type ControlPlane, START_TIMEOUT, startControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { manifestsOf } from '../support/stack';
import { Mutator, seeded } from './support/mutations';

const SHARED_CONTEXT = {
  runAsNonRoot: [true, false, undefined],
  runAsUser: [0, 1000],
  seccompProfile: [{ type: 'Unconfined' }, { type: 'RuntimeDefault' }, undefined],
  seLinuxOptions: [{ type: 'spc_t' }, { type: 'container_t' }, { user: 'root' }, { level: 's0' }],
  appArmorProfile: [{ type: 'Unconfined' }, { type: 'RuntimeDefault' }],
};
/** For each part of a pod, the fields that Pod Security reads, with values on both sides. */
const SETTINGS: Record<string, unknown[]>[] = [
  {
    hostNetwork: [true, false],
    hostPID: [true],
    volumes: [{ hostPath: { path: '/' } }, { emptyDir: {} }, { nfs: { server: 'a', path: '/' } }].map((source) => [
      { name: 'v', ...source },
    ]),
  },
  { ...SHARED_CONTEXT, sysctls: ['kernel.msgmax', 'net.ipv4.tcp_syncookies'].map((name) => [{ name, value: '1' }]) },
  { ports: [[{ containerPort: 80, hostPort: 80 }], [{ containerPort: 80 }]] },
  {
    ...SHARED_CONTEXT,
    privileged: [true, false],
    allowPrivilegeEscalation: [true, undefined],
    capabilities: [{}, ...['NET_BIND_SERVICE', 'CHOWN', 'SYS_ADMIN'].map((added) => ({ drop: ['ALL'], add: [added] }))],
  },
];

describeWith(['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'], 'on a real control plane', () => {
  let plane: ControlPlane;
  beforeAll(async () => void (plane = await startControlPlane()), START_TIMEOUT);
  afterAll(() => plane?.stop());

  test('what kubectl reads back from a running stack has no finding', async () => {
    const manifests = manifestsOf();
    await plane.installCrds(manifests.filter(({ kind }) => kind === 'CustomResourceDefinition'));
    const input = toYamlStream(manifests.filter(({ kind }) => kind !== 'CustomResourceDefinition'));
    await plane.kubectl(['apply', '--server-side', '-f', '-'], { input });
    await plane.kubectl([
      '-n',
      'kuadrant-system',
      'wait',
      '--for=condition=Available',
      'deployments',
      '--all',
      '--timeout=200s',
    ]);
    const kinds = 'all,serviceaccounts,crds,kuadrants,limitadors,authorinos';
    const { stdout: stdin } = await plane.kubectl([
      '-n',
      'kuadrant-system',
      'get',
      kinds,
      '-o',
      'yaml',
      '--show-managed-fields',
    ]);
    expect(stdin).toMatch(/\n {2}kind: Pod\n[^]*\n {2}kind: ReplicaSet\n/);
    expect(await umbrella(['check', '-'], { stdin })).toMatchObject({ status: 0, stdout: '' });
  });

  test.each(['baseline', 'restricted'] as const)(
    'Pod Security %s is decided as admission decides it',
    async (level) => {
      await plane.request('POST', '/api/v1/namespaces', {
        metadata: { name: level, labels: { 'pod-security.kubernetes.io/enforce': level } },
      });
      await plane.request('POST', `/api/v1/namespaces/${level}/serviceaccounts`, { metadata: { name: 'default' } });
      const dice = new Mutator(seeded(7));
      const seen = { 201: 0, 403: 0 };
      for (let round = 0; round < 150; round++) {
        const container = {
          name: 'a',
          image: 'a',
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        };
        const spec = {
          containers: [container],
          securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
        };
        const parts: any[] = [spec, spec.securityContext, container, container.securityContext];
        for (const at of [dice.pick([0, 1, 2, 3]), dice.pick([1, 3])]) {
          const key = dice.pick(Object.keys(SETTINGS[at]!));
          parts[at][key] = dice.pick(SETTINGS[at]![key]!);
        }
        const { status } = await plane.request('POST', `/api/v1/namespaces/${level}/pods?dryRun=All`, {
          metadata: { name: 'a' },
          spec,
        });
        if (status === 422) continue;
        expect({ spec, status: podSecurityBreaches({ spec }, level).length > 0 ? 403 : 201 }).toEqual({ spec, status });
        seen[status as 201 | 403]++;
      }
      expect(Math.min(seen[201], seen[403])).toBeGreaterThan(10);
    },
  );
});
