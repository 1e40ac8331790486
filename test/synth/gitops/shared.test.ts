import fc from 'fast-check';
import { Phase } from '../../../src/core/phase';
import { add, changed, filesOf, GITOPS, LEAN, policy, tenants, workload } from '../../support/gitops';
import { planOf } from '../../support/stack';

describe.each(['argocd', 'flux'] as const)('--format %s', (format) => {
  const write = (...args: Parameters<typeof planOf>) => filesOf(format, planOf(...args));

  test('names every missing setting', () => {
    expect(() => write({})).toThrow(/gitops\.repoUrl: is missing[^]*gitops\.path: is missing/);
    expect(() => write({ gitops: { repoUrl: GITOPS.repoUrl } })).toThrow(
      /^[^\n]*gitops\.path: is missing[^\n]*\n[^\n]*$/,
    );
  });

  test.each(['/srv/out', '../out', 'a/../../b', 'C:/out', 'a\\b', 'clusters/*', 'a/{{b}}'])(
    'refuses the path %s',
    (path) => {
      expect(() => write({ gitops: { ...GITOPS, path } })).toThrow('gitops.path');
    },
  );

  test('reads a path however it is spelled', () => {
    expect(write({ ...LEAN, gitops: { ...GITOPS, path: './clusters//prod/' } })).toEqual(write(LEAN));
  });

  test('refuses a password in the URL without repeating it', () => {
    const refusal = () => write({ gitops: { ...GITOPS, repoUrl: 'https://me:hunter2@git.example.com/a.git' } });
    expect(refusal).toThrow('gitops.repoUrl: holds a password');
    expect(refusal).not.toThrow('hunter2');
  });

  test('refuses a token in place of the user, and takes a plain user name', () => {
    const from = (repoUrl: string) => () => write({ ...LEAN, gitops: { ...GITOPS, repoUrl } });
    expect(from('https://ghp_abc@git.example.com/a.git')).toThrow('holds a password or token');
    expect(from('ssh://me:abc@git.example.com/a.git')).toThrow('holds a password or token');
    expect(from('https://team@git.example.com:8443/a.git')).not.toThrow();
    expect(from('ssh://git@git.example.com:22/a.git')).not.toThrow();
  });

  test('refuses a certificate that is issued through a later gateway', () => {
    const inPhase = (phase?: Phase) => () =>
      write(LEAN, (stack) => {
        const solvers = [{ http01: { gatewayHTTPRoute: { parentRefs: [{ name: 'public' }] } } }];
        add(stack, 'cert-manager.io/v1 ClusterIssuer', 'acme', { spec: { acme: { solvers } } });
        const spec = { secretName: 'tls', issuerRef: { kind: 'ClusterIssuer', name: 'acme' } };
        add(stack, 'cert-manager.io/v1 Certificate', 'api', { spec }, phase);
        add(stack, 'gateway.networking.k8s.io/v1 Gateway', 'public');
      });
    expect(inPhase()).toThrow(
      /Certificate apps\/api: .* needs Gateway apps\/public[^]*cdk8s-umbrella\/phase: policies/,
    );
    expect(inPhase(Phase.POLICIES)).not.toThrow();
  });

  test.each([
    ['v1 ConfigMap', { volumes: [{ name: 'a', configMap: { name: 'late' } }] }],
    ['v1 Secret', { containers: [{ name: 'a', image: 'a:1', envFrom: [{ secretRef: { name: 'late' } }] }] }],
    ['v1 ServiceAccount', { serviceAccountName: 'late' }],
  ])('refuses a workload that would wait for a later %s', (type, pod) => {
    const refusal = () =>
      write(LEAN, (stack) => {
        add(stack, 'apps/v1 Deployment', 'api', workload('api', pod));
        add(stack, type, 'late', {}, Phase.POLICIES);
      });
    expect(refusal).toThrow(
      /Deployment apps\/api: is in phase workloads and needs \w+ apps\/late, which comes in policies/,
    );
  });

  test("refuses a Limitador that would wait for its Secret, and puts a Secret's maker first", () => {
    const options = { ...LEAN, limitador: { storage: { redis: { configSecretRef: { name: 'redis' } } } } };
    const metadata = { namespace: 'kuadrant-system' };
    expect(() => write(options, (stack) => add(stack, 'v1 Secret', 'redis', { metadata }, Phase.POLICIES))).toThrow(
      'needs Secret kuadrant-system/redis',
    );
    const files = write(options, (stack) => add(stack, 'external-secrets.io/v1 ExternalSecret', 'redis', { metadata }));
    expect(Object.keys(files).find((path) => files[path]!.includes('kind: ExternalSecret'))).toMatch(
      /10-config\.yaml$/,
    );
  });

  test('refuses a policy before its target, and lets an optional reference be', () => {
    const early = () =>
      write(LEAN, (stack) => {
        add(stack, 'kuadrant.io/v1 AuthPolicy', 'auth', policy('HTTPRoute', 'api'), Phase.KUADRANT);
        add(stack, 'gateway.networking.k8s.io/v1 HTTPRoute', 'api');
      });
    expect(early).toThrow('needs HTTPRoute apps/api');
    const optional = () =>
      write(LEAN, (stack) => {
        add(
          stack,
          'apps/v1 Deployment',
          'api',
          workload('api', { volumes: [{ configMap: { name: 'late', optional: true } }] }),
        );
        add(stack, 'v1 ConfigMap', 'late', {}, Phase.POLICIES);
      });
    expect(optional).not.toThrow();
  });
});

describe.each(['kustomize', 'argocd', 'flux', 'olm'] as const)('a review of --format %s', (format) => {
  const write = (options: object) => filesOf(format, planOf({ ...LEAN, ...options }));

  test('shows one line for one changed option', () => {
    const [before, after] = [write({ dnsOperator: { replicas: 2 } }), write({ dnsOperator: { replicas: 3 } })];
    const lines = changed(before, after).flatMap((path) => {
      const old = before[path]!.split('\n');
      return after[path]!.split('\n').filter((line, index) => line !== old[index]);
    });
    expect(lines.map((line) => line.trim())).toEqual(['replicas: 3']);
  });

  test("shows only a new tenant's file, and at most one index", () => {
    const names = fc.uniqueArray(fc.stringMatching(/^t[a-z0-9]{1,8}$/), { minLength: 2, maxLength: 6 });
    fc.assert(
      fc.property(names, ([added, ...others]) => {
        const before = write(tenants(...others));
        const paths = changed(before, write(tenants(added!, ...others.toReversed())));
        const [indexes, files] = [true, false].map((index) =>
          paths.filter((path) => path.endsWith('kustomization.yaml') === index),
        );
        expect(files).toEqual([expect.stringContaining(added!)]);
        expect(before).not.toHaveProperty([files![0]!]);
        expect(indexes!.length).toBeLessThanOrEqual(1);
      }),
      { seed: 6, numRuns: 8 },
    );
  });
});
