import { join } from 'node:path';
import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, type ControlPlane, START_TIMEOUT, startControlPlane } from '../support/control-plane';
import { describeLive } from './support/programs';

const CHARTS = [
  'charts/gateway-api-v1.4.1-standard.yaml',
  'charts/cert-manager-v1.21.1.tgz',
  'charts/gateway-helm-v1.7.5.tgz',
];

describeLive(CHARTS, [...CONTROL_PLANE, 'helm'], 'the real charts of cert-manager and Envoy Gateway as add-ons', () => {
  const [manifests, certManager, envoyGateway] = CHARTS.map((file) => join(process.env.UPSTREAM_BIN ?? '', file));
  const stack = {
    addons: [
      { name: 'gateway-crds', manifests },
      { name: 'certificates', chart: certManager, namespace: 'cert-manager', values: { crds: { enabled: true } } },
      {
        name: 'eg',
        chart: envoyGateway,
        namespace: 'envoy-gateway-system',
        exclude: [{ kind: 'CustomResourceDefinition', name: '*.gateway.networking.*' }],
      },
    ],
    extraObjects: [
      { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name: 'ca' }, spec: { selfSigned: {} } },
    ],
  };
  let cluster: ControlPlane;
  beforeAll(async () => {
    // No pod runs, so nothing would answer their webhooks.
    cluster = await startControlPlane({
      audit: true,
      apiServerArgs: ['--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook'],
    });
  }, START_TIMEOUT);
  afterAll(() => cluster?.stop());

  test('one apply takes an empty cluster to Kuadrant, and a second writes nothing', async () => {
    const cwd = scratch({ 'umbrella.json': JSON.stringify(stack) });
    const run = async (...args: string[]) => {
      // An API server gives a write 34 seconds, and on a busy machine several CRDs of a megabyte at once take longer.
      const flags = ['--kubeconfig', cluster.kubeconfig, '--no-wait', '--concurrency=1'];
      const outcome = await umbrella([...args, ...flags], { cwd });
      if (outcome.status === 0) return outcome;
      throw new Error(`${args[0]} exited with ${outcome.status}:\n${outcome.stdout}${outcome.stderr.slice(-3000)}`);
    };
    expect(await umbrella(['vendor'], { cwd })).toMatchObject({ status: 0 });
    const { stderr } = await run('apply');
    expect(stderr.match(/(?<=^created )(Job|Deployment|ClusterIssuer) .*/gm)?.join('\n')).toMatch(
      /^(Deployment cert-manager\/.*\n){3}Job .*startupapicheck\nJob .*certgen\nDeployment .*\/envoy-gateway\nClusterIssuer ca\n[^]*kuadrant-operator/,
    );

    // What the certgen Job does to the webhook, and what a cluster does that clears away finished Jobs.
    const [webhook = ''] = /(?<=created MutatingWebhookConfiguration )envoy.*/.exec(stderr) ?? [];
    const patch = [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: btoa('a certificate') }];
    await cluster.kubectl([
      'patch',
      'mutatingwebhookconfiguration',
      webhook,
      '--type=json',
      '-p',
      JSON.stringify(patch),
    ]);
    await cluster.kubectl(['delete', 'jobs', '--all', '--all-namespaces']);

    const writes = () =>
      cluster
        .auditLog()
        .filter(
          ({ verb, requestURI, userAgent }) =>
            /umbrella/.test(userAgent) && !/^(get|list|watch)$/.test(verb) && !/dryRun|selfsubject/.test(requestURI),
        ).length;
    const before = writes();
    expect(before).toBeGreaterThan(100);
    expect((await run('apply')).stdout).toMatch(/0 created, 0 updated, \d+ unchanged, 0 pruned/);
    expect(writes()).toBe(before);
    await run('diff');
  }, 900_000);
});
