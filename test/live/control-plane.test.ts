import { join } from 'node:path';
import { containerOf, releaseOf, upstreamRelease } from '../components/release/support';
import { scratch, umbrella, writeTree } from '../support/cli';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { find } from '../support/stack';
import { describeLive } from './support/programs';
import { PROGRAMS, useWorld, type World } from './support/world';

const NEEDED = [...PROGRAMS, 'kuadrant-operator-1.6', 'charts-1.6'];
const DNS_OPERATOR = 'dns-operator-controller-manager';
const LONG = 900_000;
const STACK = {
  // The extensions that we have are those of 1.5.
  kuadrantOperator: { withExtensions: false },
  dnsOperator: { providers: ['inmemory'], insecureHealthChecks: false },
};

/** The commit's chart, with a tag by which the node knows which program to run. */
function release() {
  const objects = upstreamRelease('1.6-dev-b819411');
  containerOf(find(objects, 'Deployment', 'kuadrant-operator-controller-manager')).image =
    'quay.io/kuadrant/kuadrant-operator:v1.6.0-dev';
  return releaseOf(objects);
}

async function succeeds(cwd: string, options: object, ...argv: string[]): Promise<string> {
  writeTree(cwd, { 'umbrella.json': JSON.stringify({ ...STACK, ...options }) });
  const { status, stdout, stderr } = await umbrella(argv, { cwd });
  if (status !== 0) throw new Error(`${argv[0]} exited with ${status}:\n${stdout}${stderr}`);
  return stderr + stdout;
}

async function uids(world: World): Promise<string[]> {
  const all = await world.all('crds,deployments,serviceaccounts,clusterroles,services,authorinos,limitadors,kuadrants');
  return all.map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid}`);
}

/** The operator has taken dns-operator over, and the program that runs has the settings that it had as flags. */
async function expectHandedOver(world: World, before: readonly string[]): Promise<void> {
  await world.until('kuadrantcontrolplanes,kuadrants', 'Ready', 2);
  expect(await uids(world)).toEqual(expect.arrayContaining(before));
  const dns = find(await world.all('deployments'), 'Deployment', DNS_OPERATOR);
  expect(dns.metadata.labels['app.kubernetes.io/managed-by']).toBe('kuadrant-operator');
  expect(containerOf(dns).args).toEqual(['--metrics-bind-address=:8080', '--leader-elect']);
  const log = () => world.node.podsOf('dns-operator').at(-1)?.log() ?? '';
  await eventually(
    'dns-operator to read its ConfigMap',
    () => /overriding insecure-health-checks flag with \W+false/.test(log()),
    120_000,
  );
  await eventually('dns-operator to read its providers', () => /overriding provider flag with \W+inmemory/.test(log()));
}

describeLive(NEEDED, [...CONTROL_PLANE, 'upstream'], 'umbrella apply from 1.5 to the real operator of 1.6', () => {
  const world = useWorld();

  test(
    'hands the children over, and then has nothing left to do',
    async () => {
      const [cwd, flags] = [scratch(), ['--kubeconfig', world.cluster.kubeconfig, '--timeout', '5m']];
      await succeeds(cwd, {}, 'apply', ...flags);
      const before = await uids(world);
      const options = { release: release() };
      expect(await succeeds(cwd, options, 'apply', '--yes', ...flags)).toMatch(
        /handed Deployment kuadrant-system\/dns-operator[^]* 0 pruned/,
      );
      await expectHandedOver(world, before);
      await succeeds(cwd, options, 'diff', ...flags);
      await succeeds(cwd, options, 'status', ...flags);
    },
    LONG,
  );
});

describeLive(NEEDED, [...CONTROL_PLANE, 'upstream', 'helm'], 'Helm from 1.5 to the real operator of 1.6', () => {
  const world = useWorld();

  test(
    'deletes no child that was annotated first',
    async () => {
      const cwd = scratch();
      async function deploy(options: object): Promise<void> {
        await succeeds(cwd, options, 'synth', '--format', 'helm', '--yes');
        for (const chart of ['kuadrant', 'kuadrant-instance']) {
          const flags = ['--kubeconfig', world.cluster.kubeconfig, '-n', 'kuadrant-system', '--create-namespace'];
          await world.cluster.run('helm', ['upgrade', '--install', chart, join(cwd, 'dist', chart), ...flags]);
          await world.until('deployments', 'Available');
        }
      }
      await deploy({ dnsOperator: { ...STACK.dnsOperator, annotations: { 'helm.sh/resource-policy': 'keep' } } });
      const before = await uids(world);
      await deploy({ release: release() });
      await expectHandedOver(world, before);
    },
    LONG,
  );
});
