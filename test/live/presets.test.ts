/** From an empty cluster to the protected route of `init --gateway`, with the presets' real charts, in each way. */
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRESETS } from '../../src/components/addons/presets';
import { simulateOperators } from '../cluster/support/operators';
import { KUADRANT_OPERATOR, Rig } from '../cluster/support/rig';
import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { findProgram } from '../support/needs';
import { pushCharts, useRepo } from '../support/presets';
import { REGISTRY, startRegistry } from '../support/registry';
import { ArgoCd, GIT_WRAPPER } from './gitops/argocd';
import { Flux } from './gitops/flux';
import { Repository } from './gitops/repository';
import { PATIENCE, type Tool } from './gitops/scenarios';
import { reportStatus, WITHOUT_WEBHOOKS } from './support/neighbours';
import { describeLive, upstreamProgram } from './support/programs';

const ARCHIVES = Object.values(PRESETS).flatMap(({ charts, version }) =>
  charts.map((name) => `charts/${name}-${version}.tgz`),
);
const TOOLS = [...CONTROL_PLANE, ...REGISTRY, 'helm'];
const KINDS =
  'crds,deployments,jobs,services,clusterroles,gateways,httproutes,authpolicies,ratelimitpolicies,kuadrants';

let rig: Rig;
let stops: (() => unknown)[] = [];
afterEach(async () => {
  for (const stop of stops.reverse()) await stop();
  stops = [];
}, PATIENCE);

async function must(cwd: string, ...args: string[]) {
  const outcome = await umbrella(args, { cwd });
  if (outcome.status !== 0) throw new Error(`${args[0]} failed:\n${outcome.stdout}${outcome.stderr}`);
  return outcome;
}

/** Writes and vendors the stack, and starts a cluster with stand-ins for the controllers. */
async function start(gateway: string, dir = scratch()): Promise<string> {
  const registry = await startRegistry();
  stops.push(() => registry.stop());
  await must(dir, 'init', '--gateway', gateway);
  useRepo(join(dir, 'umbrella.yaml'), await pushCharts(registry, ARCHIVES.map(upstreamProgram)));
  await must(dir, 'vendor');
  rig = await Rig.start({ apiServerArgs: WITHOUT_WEBHOOKS });
  const kinds = { AuthPolicy: { by: KUADRANT_OPERATOR, conditions: ['Accepted', 'Enforced'] } };
  stops.push(() => rig.cp.stop(), simulateOperators(rig, { kinds }), reportStatus(rig.cp));
  return dir;
}

async function objects(): Promise<any[]> {
  const columns = ['kind', 'metadata.name', 'metadata.uid', 'metadata.generation', 'metadata.creationTimestamp'];
  const format = `custom-columns=${columns.map((column, index) => `${index}:.${column}`).join(',')}`;
  const { stdout } = await rig.cp.kubectl(['get', KINDS, '--all-namespaces', '--no-headers', '--output', format]);
  return stdout
    .trim()
    .split('\n')
    .map((line) => line.split(/ +/));
}

const ORDER: Record<string, string[]> = {
  'envoy-gateway': ['Job envoy-gateway-gateway-helm-certgen', 'Deployment envoy-gateway'],
  istio: ['Deployment istiod'],
};

/** Expects the add-ons, Kuadrant and the route in order, and then that `again` changes nothing. */
async function expectInstalled(gateway: string, again: () => Promise<unknown>): Promise<void> {
  const before = await objects();
  const times = [
    'CustomResourceDefinition gateways.gateway.networking.k8s.io',
    'Deployment cert-manager-webhook',
    'Job cert-manager-startupapicheck',
    ...ORDER[gateway]!,
    `Deployment ${KUADRANT_OPERATOR}`,
    'AuthPolicy auth',
  ].map((wanted) => before.find(([kind, name]) => `${kind} ${name}` === wanted)?.at(-1) ?? `no ${wanted}`);
  expect(times.filter((time) => time.startsWith('no'))).toEqual([]);
  expect(times).toEqual(times.toSorted());
  await again();
  expect(await objects()).toEqual(before);
}

async function underGitOps(tool: Tool): Promise<void> {
  const repository = new Repository(tool.format, {});
  await start('envoy-gateway', repository.dir);
  stops.push(() => tool.stop());
  // The short time limits of the other scenarios are too short for CRDs of this size.
  const gitops = { ...(await tool.start(rig, repository)), flux: undefined, argocd: undefined };
  appendFileSync(join(repository.dir, 'umbrella.yaml'), `gitops: ${JSON.stringify(gitops)}\n`);
  const head = await repository.commitOutput();
  const healthy = () => eventually('the stack', () => tool.expectHealthy(head).then(() => true), 2 * PATIENCE);
  await tool.install();
  await tool.notify(head);
  await healthy();
  await expectInstalled('envoy-gateway', () => tool.reconcile().then(healthy));
}

jest.setTimeout(4 * PATIENCE);

describeLive(ARCHIVES, [...TOOLS, 'helmfile'], 'the presets', () => {
  test.each(['envoy-gateway', 'istio'])('by apply, with %s, and with no finding', async (gateway) => {
    const dir = await start(gateway);
    expect((await must(dir, 'synth')).stderr).not.toContain('warning');
    const apply = () => must(dir, 'apply', '--kubeconfig', rig.cp.kubeconfig);
    await apply();
    await expectInstalled(gateway, apply);
  });

  test('by helmfile', async () => {
    const dir = await start('envoy-gateway');
    expect((await must(dir, 'synth', '--format', 'helm')).stderr).not.toContain('warning');
    const env = { HELMFILE_UPGRADE_NOTICE_DISABLED: 'true', HELMFILE_CACHE_HOME: scratch() };
    const sync = () =>
      rig.cp.run('helmfile', ['--helm-binary', findProgram('helm')!, 'sync'], { cwd: join(dir, 'dist'), env });
    await sync();
    // Helm waits for no operator's work.
    await eventually('the servers', async () => (await rig.list('Deployment', 'kuadrant-system')).length === 6);
    await expectInstalled('envoy-gateway', sync);
  });
});

describeLive([...ARCHIVES, 'kustomize-controller'], [...TOOLS, 'git', 'flux'], 'the presets', () => {
  test('by Flux', () => underGitOps(new Flux()));
});

describeLive([...ARCHIVES, 'argocd', GIT_WRAPPER], [...TOOLS, 'git', 'redis-server', 'upstream'], 'the presets', () => {
  test('by Argo CD', () => underGitOps(new ArgoCd()));
});
