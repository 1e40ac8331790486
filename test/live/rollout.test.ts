import { scratch, umbrella, writeTree } from '../support/cli';
import { CONTROL_PLANE, eventually } from '../support/control-plane';
import { OPERATORS } from './support/kuadrant';
import { applyAll, forbidden } from './support/node';
import { describeLive } from './support/programs';
import { exampleObjects, POLICIES, PROGRAMS, STACK, useWorld } from './support/world';

describeLive(PROGRAMS, [...CONTROL_PLANE, 'upstream'], 'the cluster commands under the real operators', () => {
  const world = useWorld();
  const cwd = scratch();
  const stack = (options: object) =>
    writeTree(cwd, { 'umbrella.json': JSON.stringify({ ...STACK, include: ['api.json'], ...options }) });
  async function succeeds(...argv: string[]) {
    const outcome = await umbrella([...argv, '--kubeconfig', world.cluster.kubeconfig, '--timeout', '2m'], { cwd });
    if (outcome.status !== 0)
      throw new Error(`${argv[0]} exited with ${outcome.status}:\n${outcome.stdout}${outcome.stderr}`);
  }
  const uids = async (kinds: string) => (await world.all(kinds)).map(({ metadata }) => metadata.uid);

  test('apply brings up the stack and the main example, and returns once all is ready', async () => {
    const objects = exampleObjects();
    const isSecret = ({ kind }: any) => kind === 'Secret';
    // Secrets are the user's to supply, and preflight looks for them.
    await applyAll(
      world.cluster,
      objects.filter((object) => object.kind === 'Namespace' || isSecret(object)),
    );
    const items = objects.filter((object) => !isSecret(object));
    writeTree(cwd, { 'api.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
    stack({});
    await succeeds('apply');
    expect(await world.all('limitadors')).toMatchObject([{ spec: { limits: [{ max_value: 100 }] } }]);
    expect(OPERATORS.map(world.node.started)).toEqual([1, 1, 1, 1]);
    // dns-operator reports a new record as not ready while it checks it again.
    await eventually('status to be healthy', () => succeeds('status').then(() => true), 90_000);
  });

  test('diff finds nothing, and a second apply changes nothing', async () => {
    const before = await world.settled();
    await succeeds('diff');
    await succeeds('apply');
    expect(await world.settled()).toEqual(before);
  });

  test('fields that kuadrant-operator echoes can be set and removed again', async () => {
    const tracing = { endpoint: 'rpc://127.0.0.1:4317' };
    stack({
      authorino: { tracing, metrics: { deep: true }, healthz: { port: 8089 } },
      limitador: { tracing },
    });
    await succeeds('apply');
    await world.settled();
    expect(await world.all('authorinos,limitadors')).toMatchObject([{ spec: { tracing } }, { spec: { tracing } }]);
    await succeeds('diff');

    stack({});
    await succeeds('apply');
    await world.settled();
    const [authorino, limitador] = await world.all('authorinos,limitadors');
    expect([authorino.spec.metrics?.deep, authorino.spec.healthz?.port]).toEqual([undefined, undefined]);
    expect(limitador.spec.limits).toHaveLength(1);
    await succeeds('diff');
  });

  test('uninstall finishes with real finalizers, and keeps the policies and the DNS record', async () => {
    const finalized = await world.all('kuadrants,authorinos,dnsrecords');
    expect(finalized.map(({ metadata }) => metadata.finalizers?.length)).toEqual([1, 1, 1]);
    const kept = await uids(`${POLICIES},dnsrecords`);
    await succeeds('uninstall', '--yes');
    expect(await world.all('kuadrants,authorinos,limitadors')).toEqual([]);
    expect(OPERATORS.flatMap(world.node.podsOf)).toEqual([]);
    expect(await uids(`${POLICIES},dnsrecords`)).toEqual(kept);
    expect((await world.all('dnsrecords')).map(({ metadata }) => metadata.deletionTimestamp)).toEqual([undefined]);
  });

  test('no request was forbidden', () => expect(forbidden(world.cluster)).toEqual([]));
});
