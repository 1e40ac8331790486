import { join } from 'node:path';
import { describeWith } from '../support/needs';
import { chartsOf, template } from '../synth/helm/support';
import { find, manifestsOf } from '../support/stack';
import { scratch, umbrella } from '../support/cli';
import { policy, route, stream } from './support/examples';

const OPENSHIFT = 'openshift.io/gateway-controller/v1';
const NAMES = 'ISTIO_GATEWAY_CONTROLLER_NAMES';
const object = (kind: string, name: string, spec: string) =>
  `{ apiVersion: gateway.networking.k8s.io/v1, kind: ${kind}, metadata: { name: ${name} }, spec: { ${spec} } }\n`;
const gatewayClass = (controller: string) => object('GatewayClass', 'web', `controllerName: ${controller}`);
const gateway = (className = 'web') =>
  object('Gateway', 'edge', `gatewayClassName: ${className}, listeners: [{ name: http, port: 80, protocol: HTTP }]`);
const auth = (target: string) => policy('AuthPolicy', target, 'rules: { authentication: { all: { anonymous: {} } } }');
const guarded = (controller: string) => stream(gatewayClass(controller), gateway(), auth('Gateway, name: edge'));

async function synth(objects: string, options: object = {}) {
  const cwd = scratch({ 'a.yaml': objects, 'umbrella.json': JSON.stringify({ ...options, include: ['a.yaml'] }) });
  const { status, stderr } = await umbrella(['synth', '--out', '-'], { cwd });
  return { status, said: /^.*\[skipped-gateway\]\n.*/m.exec(stderr)?.[0] };
}

const NAMES_BY_OPTIONS: [object, string | undefined][] = [
  [{}, undefined],
  [{ openshift: true }, OPENSHIFT],
  [{ openshift: true, kuadrantOperator: { istioGatewayControllerNames: ['a.io/b'] } }, `a.io/b,${OPENSHIFT}`],
  [{ openshift: true, kuadrantOperator: { istioGatewayControllerNames: [OPENSHIFT] } }, OPENSHIFT],
];

function namesIn(manifests: any[]): string | undefined {
  const { spec }: any = find(manifests, 'Deployment', 'kuadrant-operator-controller-manager');
  return spec.template.spec.containers[0].env.find(({ name }: any) => name === NAMES)?.value;
}

test.each(NAMES_BY_OPTIONS)('%j gives the operator the controller names %s', (options, names) => {
  expect(namesIn(manifestsOf(options))).toBe(names);
});

describeWith(['helm'], 'as Helm values', () => {
  test('the options give the same names', async () => {
    const chart = join(chartsOf({ crds: { enabled: false } }), 'kuadrant');
    for (const [values, names] of NAMES_BY_OPTIONS) expect(namesIn(await template('helm', chart, values))).toBe(names);
  });
});

test.each([
  [OPENSHIFT, 'Set openshift: true', { openshift: true }],
  [
    'example.com/envoy',
    'kuadrantOperator.envoyGatewayControllerNames',
    { kuadrantOperator: { envoyGatewayControllerNames: ['example.com/envoy'] } },
  ],
])('synthesis refuses policies under %s, and its remedy works', async (controller, remedy, mended) => {
  expect(await synth(guarded(controller))).toEqual({ status: 1, said: expect.stringContaining(remedy) });
  expect(await synth(guarded(controller), mended)).toEqual({ status: 0, said: undefined });
});

test('a variable in env hides the options, and the remedy says where the name goes', async () => {
  const options = { openshift: true, kuadrantOperator: { env: [{ name: NAMES, value: 'a.io/b' }] } };
  expect((await synth(guarded(OPENSHIFT), options)).said).toContain(`to the operator's variable ${NAMES}`);
});

test("a route's policy counts, and a gateway with no policy does not", async () => {
  const bare = stream(gatewayClass(OPENSHIFT), gateway(), route('parentRefs: [{ name: edge }]'));
  expect((await synth(bare)).said).toBeUndefined();
  expect((await synth(stream(bare, auth('HTTPRoute, name: api')))).said).toMatch(/^error: .*not enforce AuthPolicy/);
});

test('it is a warning where the class or the operator is made elsewhere', async () => {
  const warning = { status: 0, said: expect.stringMatching(/^warning/) };
  expect(await synth(stream(gateway('openshift-default'), auth('Gateway, name: edge')))).toEqual(warning);
  expect(await synth(guarded(OPENSHIFT), { kuadrantOperator: { enabled: false } })).toEqual(warning);
});

test('check reads the names from a Subscription', async () => {
  const subscription = `{ apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: { name: k }, spec: { config: { env: [{ name: ${NAMES}, value: ${OPENSHIFT} }] } } }\n`;
  const check = async (text: string) => (await umbrella(['check', '.'], { cwd: scratch({ 'a.yaml': text }) })).stdout;
  expect(await check(guarded(OPENSHIFT))).toContain('[skipped-gateway]');
  expect(await check(stream(guarded(OPENSHIFT), subscription))).not.toContain('[skipped-gateway]');
});
