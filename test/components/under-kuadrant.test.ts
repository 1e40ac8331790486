import { Testing } from 'cdk8s';
import { parse } from 'yaml';
import { Authorino, checkPlan, KuadrantStack, type KuadrantStackProps } from '../../src';
import { flawOf, listFile } from '../../src/cluster/stand-in/file';
import { stackResource } from '../../src/synth/controller/resource';
import { FORMATS } from '../../src/synth/formats';
import { verifyStandIns } from '../../src/synth/stand-ins';
import { scratch, umbrella } from '../support/cli';
import { LIMITS } from '../support/limits';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';

const controller = { image: 'registry.example.com/team/umbrella:1' };
const direct = (more: any = {}): KuadrantStackProps => ({
  controller,
  ...more,
  authorino: { mode: 'direct', ...more.authorino },
  limitador: { mode: 'direct', ...more.limitador },
});
const lean = (more: object = {}) => direct({ crds: { enabled: false }, ...more });
const argsOf = (manifests: any[], name: string): string[] =>
  find(manifests, 'Deployment', name).spec.template.spec.containers[0].args;

describe('direct mode under Kuadrant', () => {
  test.each(['1.4.6', '1.5.2'])('%s has both CRDs and resources, neither operator, and no finding', (version) => {
    const plan = planOf(direct({ version }));
    const named = (kind: string) =>
      plan.objects.filter(({ manifest }) => manifest.kind === kind).map(({ manifest }) => manifest.metadata.name);
    expect(named('Deployment').sort()).toEqual([
      'authorino',
      'dns-operator-controller-manager',
      'kuadrant-operator-controller-manager',
      'limitador-limitador',
    ]);
    expect(named('CustomResourceDefinition')).toEqual(
      expect.arrayContaining([
        'authconfigs.authorino.kuadrant.io',
        'authorinos.operator.authorino.kuadrant.io',
        'limitadors.limitador.kuadrant.io',
      ]),
    );
    expect([named('Authorino'), named('Limitador')]).toEqual([['authorino'], ['limitador']]);
    // The checks include Pod Security restricted, which no operand is left to fail.
    expect([...plan.warnings, ...checkPlan(plan)]).toEqual([]);
    expect(plan.components.flatMap(({ operands = [] }) => operands)).toEqual([]);
  });

  test('the resources are those of operator mode, so neither move changes them', () => {
    const authorino = { replicas: 2, logLevel: 'debug', listener: { ports: { grpc: 50052 } } };
    const limitador = { replicas: 2, storage: { redis: { configSecretRef: { name: 'redis' } } } };
    const [ours, theirs] = [
      manifestsOf(lean({ authorino, limitador })),
      manifestsOf({ crds: { enabled: false }, authorino, limitador } as KuadrantStackProps),
    ];
    for (const kind of ['Authorino', 'Limitador']) expect(find(ours, kind).spec).toEqual(find(theirs, kind).spec);
  });

  test('the servers get what Kuadrant would ask of their operators, and the limits are left to the controller', () => {
    const tracing = { defaultEndpoint: 'rpc://collector:4317', insecure: true };
    const manifests = manifestsOf(lean({ kuadrantOperator: { observability: { tracing } } }));
    expect(argsOf(manifests, 'authorino')).toEqual([
      '--allow-superseding-host-subsets',
      '--tracing-service-endpoint=rpc://collector:4317',
      '--tracing-service-insecure',
    ]);
    expect(argsOf(manifests, 'limitador-limitador').join(' ')).toMatch(
      /--tracing-endpoint rpc:\/\/collector:4317 .* --metric-labels-default descriptors\[1\] /,
    );
    expect(find(manifests, 'ClusterRoleBinding', 'authorino:kuadrant-system:authorino:manager')).toBeDefined();
    expect(find(manifests, 'ConfigMap', 'limitador-limits-config-limitador').data).toBeUndefined();
  });

  test("a server's own tracing beats Kuadrant's, as it does under the operators", () => {
    const own = { tracing: { endpoint: 'rpc://own:4317' } };
    const kuadrantOperator = { observability: { tracing: { defaultEndpoint: 'rpc://shared:4317', insecure: true } } };
    const manifests = manifestsOf(lean({ kuadrantOperator, authorino: own, limitador: own }));
    const args = ['authorino', 'limitador-limitador'].flatMap((name) => argsOf(manifests, name));
    expect(args.filter((arg) => /rpc:|insecure/.test(arg))).toEqual([
      '--tracing-service-endpoint=rpc://own:4317',
      'rpc://own:4317',
    ]);
  });

  test("Authorino's env and resources open up, and one server can keep its operator", () => {
    const [env, resources] = [[{ name: 'A', value: 'b' }], { limits: { memory: '1Gi' } }];
    const manifests = manifestsOf(lean({ authorino: { env, resources }, limitador: { mode: 'operator' } }));
    expect(find(manifests, 'Deployment', 'authorino').spec.template.spec.containers[0]).toMatchObject({
      env,
      resources,
    });
    expect(find(manifests, 'Deployment', 'limitador-operator-controller-manager')).toBeDefined();
  });

  test("Limitador's pods outlast their DNS records, unless the next one waits for the disk", () => {
    const podOf = (limitador: object) =>
      find(manifestsOf(lean({ limitador })), 'Deployment', 'limitador-limitador').spec.template.spec;
    expect(podOf({})).toMatchObject({
      terminationGracePeriodSeconds: 50,
      containers: [{ lifecycle: { preStop: { exec: { command: ['sleep', '40'] } } } }],
    });
    expect(JSON.stringify(podOf({ storage: { disk: {} } }))).not.toMatch(/lifecycle|terminationGrace/);
  });

  test("Limitador's network policy admits the controller to the status page, and holds for a pod that drains", () => {
    const plan = planOf(lean({ networkPolicies: true }));
    const { spec } = find(
      plan.objects.map(({ manifest }) => manifest),
      'NetworkPolicy',
      'limitador-limitador',
    );
    expect(spec.podSelector.matchLabels).toEqual({ app: 'limitador', 'limitador-resource': 'limitador' });
    expect(spec.ingress.at(-1)).toEqual({
      from: [
        {
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'umbrella-system' } },
          podSelector: { matchLabels: { 'app.kubernetes.io/name': 'umbrella-controller' } },
        },
      ],
      ports: [{ protocol: 'TCP', port: 8080 }],
    });
    expect(checkPlan(plan)).toEqual([]);
  });

  test('a limit is left out of the file exactly when Limitador would refuse it', () => {
    const file = planOf(lean()).components.flatMap(({ standIn }) => standIn?.file ?? [])[0]!;
    expect(LIMITS.map(({ limit }) => ({ limit, accepted: !flawOf(file, limit) }))).toEqual(LIMITS);
  });

  test('what Kuadrant writes stays refused', () => {
    const limits = [{ namespace: 'a', max_value: 1, seconds: 1 }];
    expect(errorsOf(lean({ limitador: { limits } })).map(({ field }) => field)).toEqual(['limitador.limits']);
    const plan = planOf(lean({ authorino: { podLabels: { 'sidecar.istio.io/inject': 'true' } } }));
    expect(checkPlan(plan).map(({ check }) => check)).toEqual(['operator-owned-field']);
  });

  test('without Kuadrant, the controller changes nothing about a direct server', () => {
    const alone = { kuadrantOperator: { enabled: false }, limitador: { enabled: true, mode: 'direct' } } as const;
    expect(manifestsOf({ ...alone, controller })).toEqual(manifestsOf(alone));
  });

  test('a second instance that needs the operator is refused', () => {
    const plan = planOf(lean(), (stack) => new Authorino(stack, 'other', { name: 'other' }));
    expect(() => verifyStandIns(plan, true)).toThrow(/kuadrant\/other needs authorino-operator/);
  });
});

describe('nothing but the controller installs it', () => {
  const REFUSAL = /limitador\.mode: direct mode under kuadrant-operator works only in a stack that umbrella controller/;
  const synth = (...flags: string[]) =>
    umbrella(['synth', ...flags], { cwd: scratch({ 'umbrella.json': JSON.stringify(lean()) }) });

  test.each([...Object.keys(FORMATS).filter((name) => name !== 'controller'), '-'])('not %s', async (format) => {
    const { status, stdout, stderr } = await (format === '-' ? synth('--out', '-') : synth('--format', format));
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(REFUSAL) });
  });

  test('not a stock App', () => {
    const app = Testing.app();
    new KuadrantStack(app, 'kuadrant', lean());
    expect(() => app.synthYaml()).toThrow(REFUSAL);
  });

  test('the format that the refusal names is accepted', () => {
    const plan = planOf(lean());
    expect(() => verifyStandIns(plan, FORMATS.controller.resident)).not.toThrow();
    expect(stackResource(plan).spec).toMatchObject({ authorino: { mode: 'direct' }, limitador: { mode: 'direct' } });
  });
});

test("the server's file reads back as the list, whatever its text", () => {
  const every = Array.from({ length: 0x2100 }, (_, code) => String.fromCharCode(code)).join('');
  const items = [{ name: `${every}\ufeff\uffff😀`, conditions: ['descriptors[0]["a: b"] == "1" # no comment'] }, {}];
  const text = listFile(items);
  expect(parse(text)).toEqual(items);
  // What YAML calls printable, without its other line breaks.
  expect(text).toMatch(/^[\n\x20-\x7e\xa0-\u2027\u202a-\ufefe]*$/);
  expect(parse(listFile([]))).toEqual([]);
});
