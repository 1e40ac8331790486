import { apply } from '../../src/cluster/apply';
import { CONTROL_PLANE, eventually, START_TIMEOUT } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { planOf } from '../support/stack';
import { Rig } from '../cluster/support/rig';
import { addon, ALONE, core, crd, deployment, hook, job, object, webhook } from './support';

const TIMEOUT = 240_000;

/** What a run says that it wrote. */
const writesOf = ({ stderr }: { stderr: string }): string[] =>
  stderr.match(/^(created|updated|adopted|deleted) [^,\n]*/gm) ?? [];

describeWith(CONTROL_PLANE, 'add-ons on a real API server', () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start();
  }, START_TIMEOUT);
  afterAll(() => rig?.cp.stop());

  const applyWithNoGrace = (stack: object) =>
    rig.session(planOf(stack), undefined, (session) => apply(session, () => undefined), { grace: 0 });
  const alone = (namespace: string, addons: object[], extraObjects: object[] = []) => ({
    ...ALONE,
    namespace,
    addons,
    extraObjects,
  });

  test(
    'an add-on is installed in order, left alone, upgraded, and removed only after a question',
    async () => {
      const widgets = (tag: number) =>
        addon('widgets', [
          crd('Widget', 'one.example.com'),
          hook(job('keys'), 'pre-install,pre-upgrade'),
          deployment('widgets', { image: `example.com/widgets:${tag}` }),
          hook(job('check'), 'post-install'),
        ]);
      const next = addon('next', [core('ConfigMap', 'next')]);
      const mine = [object('one.example.com/v1', 'Widget', 'mine')];
      const stack = alone('one', [widgets(1), next], mine);
      expect(writesOf(await rig.must('apply', stack))).toEqual([
        'created Namespace one',
        'created CustomResourceDefinition widgets.one.example.com',
        'created Job one/keys',
        'created Deployment one/widgets',
        'created Job one/check',
        'created ConfigMap one/next',
        'created Widget one/mine',
      ]);

      // A cluster may clear away finished Jobs by a policy of its own.
      await rig.cp.kubectl(['delete', 'job', 'keys', '--namespace=one']);
      const inventory = async () =>
        (await rig.list('ConfigMap', 'default')).map(({ metadata }) => metadata.resourceVersion);
      const before = await inventory();
      expect(writesOf(await rig.must('apply', stack))).toEqual([]);
      expect(await inventory()).toEqual(before);
      await rig.must('diff', stack);
      expect((await rig.must('status', stack)).stdout).toMatch(/^widgets +one .* Healthy$/m);

      expect(writesOf(await rig.must('apply', alone('one', [widgets(2), next], mine)))).toEqual([
        'created Job one/keys',
        'updated Deployment one/widgets',
      ]);

      const refused = await rig.umbrella('apply', alone('one', [next], mine));
      expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('Without the add-on widgets') });
      expect(writesOf(refused)).toEqual([]);
      const removed = await rig.must('apply', alone('one', [next], mine), '--yes');
      expect(writesOf(removed)).toEqual([
        'deleted Job one/check',
        'deleted Deployment one/widgets',
        'deleted Job one/keys',
      ]);
      expect(removed.stderr).toContain('kept CustomResourceDefinition widgets.one.example.com');
    },
    TIMEOUT,
  );

  test(
    'a hook that fails stops all after it, and runs again once it is mended',
    async () => {
      // The Secret is one that the Job would make.
      const server = deployment('server', { volumes: [{ name: 'key', secret: { secretName: 'made' } }] });
      const stack = (image: string) =>
        alone('two', [addon('x', [hook(job('keys', { image }), 'pre-install'), server])], [core('ConfigMap', 'mine')]);
      await expect(applyWithNoGrace(stack('example.com/failing:1'))).rejects.toThrow(
        /rollout failed:\n +Job two\/keys: /,
      );
      expect(writesOf(await rig.must('apply', stack('example.com/keys:1')))).toEqual([
        'deleted Job two/keys',
        'created Job two/keys',
        'created Deployment two/server',
        'created ConfigMap two/mine',
      ]);
      // No program ran, so the Secret is still missing, as it would be had someone deleted it.
      const again = await rig.must('apply', stack('example.com/keys:1'));
      expect(writesOf(again)).toEqual([]);
      expect(again.stderr).toContain('If Job two/keys makes it, delete that Job and this workload');
      await rig.cp.kubectl(['delete', 'job/keys', 'deployment/server', '--namespace=two']);
      expect(writesOf(await rig.must('apply', stack('example.com/keys:1')))).toEqual([
        'created Job two/keys',
        'created Deployment two/server',
      ]);
      expect(writesOf(await rig.must('uninstall', stack('example.com/keys:1'), '--yes'))).toEqual([
        'deleted ConfigMap two/mine',
        'deleted Deployment two/server',
        'deleted Job two/keys',
      ]);
    },
    TIMEOUT,
  );

  test(
    'a webhook whose server never came up does not keep preflight from a stack that mends it',
    async () => {
      const group = 'three.example.com';
      const stack = (image: string) =>
        alone(
          'three',
          [addon('x', [crd('Widget', group), webhook('three', group), deployment('server', { image })])],
          [object(`${group}/v1`, 'Widget', 'mine')],
        );
      await expect(applyWithNoGrace(stack('example.com/unpullable:1'))).rejects.toThrow('ImagePullBackOff');
      await eventually('the webhook to refuse', async () => {
        const path = `/apis/${group}/v1/namespaces/three/widgets?dryRun=All`;
        return (await rig.cp.request('POST', path, object(`${group}/v1`, 'Widget', 'probe'))).status === 500;
      });
      const { stdout } = await rig.must('apply', stack('example.com/server:1'), '--dry-run');
      expect(stdout).toContain('update Deployment three/server\ncreate Widget three/mine');
    },
    TIMEOUT,
  );

  test(
    'an add-on from elsewhere is left alone by apply, also with --yes, and taken over by migrate',
    async () => {
      const definition = crd('Widget', 'four.example.com');
      const annotations = { 'meta.helm.sh/release-name': 'theirs', 'meta.helm.sh/release-namespace': 'tools' };
      await rig.create({ ...definition, metadata: { ...definition.metadata, annotations } }, 'helm');
      const stack = (version: string) => alone('four', [addon('x', [definition], { version })]);
      const refused = await rig.umbrella('apply', stack('v2.0.0'), '--yes');
      expect(refused.status).toBe(1);
      expect(refused.stderr).toMatch(
        /already has the add-on x from the Helm release tools\/theirs.*\n.*remove x from addons/,
      );
      expect(writesOf(refused)).toEqual([]);

      const migrated = await rig.must('migrate', stack('v2.0.0'), '--yes');
      expect(migrated.stderr).toContain('This takes it over');
      expect(writesOf(migrated)).toEqual(['adopted CustomResourceDefinition widgets.four.example.com']);
      const inventories = (await rig.list('ConfigMap', 'default')).length;
      const older = await rig.must('apply', stack('v1.9.0'));
      expect(older.stderr).toContain('CRDs only move forward');
      expect(writesOf(older)).toEqual([]);
      expect(await rig.list('ConfigMap', 'default')).toHaveLength(inventories);
    },
    TIMEOUT,
  );

  test(
    'preflight names a second install of a controller, and a Secret that no Job could make in time',
    async () => {
      const metadata = { labels: { 'app.kubernetes.io/name': 'issuer' } };
      const controller = (name: string, spec: object) => ({
        ...deployment(name, spec),
        metadata: { name, ...metadata },
      });
      const theirs = controller('theirs', { image: 'other.example.com/issuer:0.9' });
      await rig.create({ ...theirs, metadata: { ...theirs.metadata, namespace: 'default' } });
      const binding = object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'five', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
      });
      const volumes = [{ name: 'key', secret: { secretName: 'mine' } }];
      const objects = [
        controller('ours', { image: 'example.com/issuer:1.0', volumes }),
        binding,
        hook(job('check'), 'post-install'),
      ];
      const { status, stdout, stderr } = await rig.umbrella('preflight', alone('five', [addon('x', objects)]));
      expect(status).toBe(1);
      expect(stdout + stderr).toMatch(/Deployment default\/theirs.*\[second-addon\][^]*needs Secret five\/mine/);
    },
    TIMEOUT,
  );
});
