import { toYamlStream } from '../../src/synth/yaml/emit';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { simulateOperators } from './support/operators';
import { GATEWAY_CRDS, LIMITADOR_OPERATOR, NS, Rig } from './support/rig';
import { crdFiles, upstreamObjects } from './support/upstream';

describeWith([...CONTROL_PLANE, 'upstream'], 'migrate from standalone operators', () => {
  let rig: Rig;
  let stopOperators: () => Promise<void>;
  beforeAll(async () => {
    rig = await Rig.start();
    stopOperators = simulateOperators(rig);
  }, START_TIMEOUT);
  afterAll(async () => {
    await stopOperators?.();
    await rig?.cp.stop();
  });

  async function install(operator: string, namespace: string): Promise<void> {
    await rig.create({ kind: 'Namespace', metadata: { name: namespace } });
    await rig.cp.installCrds(Object.values(crdFiles(operator)));
    const objects = upstreamObjects(namespace).filter(({ metadata }) =>
      metadata.name.startsWith(operator.split('-')[0]),
    );
    await rig.cp.kubectl(['apply', '--filename', '-'], { input: toYamlStream(objects) });
  }

  test("takes over one in the stack's namespace, and moves one from another without running two", async () => {
    await rig.cp.installCrds(GATEWAY_CRDS);
    await install('limitador-operator', NS);
    await install('authorino-operator', 'authorino-operator');
    const off = { tls: { enabled: false } };
    const own = await rig.create({
      kind: 'Authorino',
      metadata: { name: 'team', namespace: 'default' },
      spec: { listener: off, oidcServer: off },
    });
    await rig.cp.kubectl(['set', 'env', '--namespace', NS, `deployment/${LIMITADOR_OPERATOR}`, 'TUNED=1']);
    const pod = await eventually('its pod', async () => (await rig.list('Pod', 'default'))[0]);

    const { stdout: findings } = await rig.umbrella('preflight', {});
    expect(findings).toMatch(/3 CRDs .* belong to a standalone install/);
    expect(findings).toMatch(/Deployment authorino-operator\/authorino-operator: already serves the whole cluster/);

    const running = new Map<string, string>();
    let overlapped = false;
    const stopWatching = rig.cp.api.watch('/api/v1/pods', (type, { metadata: { name, namespace, uid } }) => {
      if (type === 'DELETED') running.delete(uid);
      else if (name.startsWith('authorino-operator-')) running.set(uid, namespace);
      overlapped ||= new Set(running.values()).size > 1;
    });
    const { stdout } = await rig.must('migrate', {}, '--yes');
    stopWatching();
    expect(overlapped).toBe(false);
    expect(stdout).toContain('env[TUNED].value: "1" is removed');
    expect(stdout).toMatch(/authorino-operator was away for/);
    expect([
      await rig.list('Deployment', 'authorino-operator'),
      await rig.list('Service', 'authorino-operator'),
    ]).toEqual([[], []]);
    expect((await rig.get('ClusterRoleBinding', 'authorino-operator-manager')).subjects).toEqual([
      { kind: 'ServiceAccount', name: 'authorino-operator', namespace: NS },
    ]);
    expect((await rig.get('Authorino', 'team', 'default')).metadata.uid).toBe(own.metadata.uid);
    expect((await rig.list('Pod', 'default')).map(({ metadata }) => metadata.uid)).toEqual([pod.metadata.uid]);
    expect(JSON.stringify((await rig.get('Service', 'limitador-operator-metrics')).metadata)).not.toMatch(
      /last-applied|client-side/,
    );
    await rig.must('diff', {});
  });
});
