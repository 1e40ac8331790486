import { scratch, umbrella } from '../support/cli';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { OPERATORS } from './support/kuadrant';
import { applyAll, forbidden } from './support/node';
import { describeLive } from './support/programs';
import { exampleObjects, installUpstream, POLICIES, PROGRAMS, STACK, useWorld } from './support/world';

const NS = 'kuadrant-system';
const RESOURCES = `kuadrants,authorinos,limitadors,authconfigs,dnsrecords,certificates,${POLICIES}`;

describeLive(PROGRAMS, [...CONTROL_PLANE, 'helm', 'upstream'], 'migrate under the real operators', () => {
  const world = useWorld();
  const cwd = scratch({ 'umbrella.json': JSON.stringify(STACK) });
  async function succeeds(...argv: string[]): Promise<string> {
    const outcome = await umbrella([...argv, '--kubeconfig', world.cluster.kubeconfig, '--timeout', '2m'], { cwd });
    if (outcome.status !== 0)
      throw new Error(`${argv[0]} exited with ${outcome.status}:\n${outcome.stdout}${outcome.stderr}`);
    return outcome.stdout;
  }

  /** What the takeover must leave as it is. */
  async function precious(): Promise<Record<string, unknown>> {
    const operands = (await world.all('deployments,pods')).filter(
      ({ metadata }) => /^(authorino|limitador-limitador)(-|$)/.test(metadata.name) && !/operator/.test(metadata.name),
    );
    expect(operands.map(({ kind }) => kind).sort()).toEqual(['Deployment', 'Deployment', 'Pod', 'Pod']);
    const withSpec = [...(await world.all(RESOURCES)), ...operands];
    const columns = '--output=custom-columns=:metadata.name,:metadata.uid,:metadata.deletionTimestamp';
    return Object.fromEntries([
      ...withSpec.map(({ kind, metadata: { name, uid, deletionTimestamp }, spec }) => [
        `${kind} ${name}`,
        { uid, deletionTimestamp, spec },
      ]),
      ['CRDs and namespaces', (await world.cluster.kubectl(['get', 'crds,namespaces', columns])).stdout],
    ]);
  }
  let before: Record<string, unknown>;

  test("upstream's release enforces the main example's policies", async () => {
    await installUpstream(world);
    await applyAll(world.cluster, exampleObjects());
    await world.until(POLICIES, 'Enforced', 4);
    await world.settled();
    expect(await world.all('limitadors')).toMatchObject([{ spec: { limits: [{ max_value: 100 }] } }]);
    before = await precious();
  });

  test("migrate replaces each operator's pod once, and nothing that they made", async () => {
    const [started, authorinos] = [OPERATORS.map(world.node.started), world.node.started('authorino')];
    const stdout = await succeeds('migrate', '--yes');
    expect(stdout.match(/^ {2}.* becomes .*$/gm)).toEqual([expect.stringContaining('--provider=inmemory')]);
    expect(stdout).not.toContain('spec.limits');
    // Each new pod has to wait out the lease of the one before.
    const gaps = [...stdout.matchAll(/was away for (\d+\.\d)s\.$/gm)].map(([, seconds]) => Number(seconds) > 0);
    expect(gaps).toEqual([true, true, true, true]);
    await world.until(POLICIES, 'Enforced', 4);
    await world.settled();
    expect(await precious()).toEqual(before);
    expect(OPERATORS.map(world.node.started)).toEqual(started.map((count) => count + 1));
    expect(world.node.started('authorino')).toBe(authorinos);
    await succeeds('diff');
    await eventually('status to be healthy', () => succeeds('status'), 90_000);
  });

  test('helm uninstall then takes nothing, and the new operators reconcile', async () => {
    await world.cluster.run('helm', ['uninstall', 'kuadrant-operator', '-n', NS]);
    await world.settled();
    expect(await precious()).toEqual(before);
    await succeeds('diff');

    const [{ metadata, spec }] = await world.all('ratelimitpolicies');
    const limits = { [Object.keys(spec.limits)[0]!]: { rates: [{ limit: 7, window: '1m' }] } };
    const patch = ['--type=merge', '--patch', JSON.stringify({ spec: { limits } })];
    await world.cluster.kubectl(['patch', 'ratelimitpolicy', metadata.name, '-n', metadata.namespace, ...patch]);
    await eventually("the limit to reach Limitador's file", async () =>
      (await world.all('configmaps')).some(({ data }) => /max_value: 7\b/.test(data?.['limitador-config.yaml'])),
    );
  });

  test('no request was forbidden', () => expect(forbidden(world.cluster)).toEqual([]));
});
