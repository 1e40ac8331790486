import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Inventory } from '../../src/checks/inventory';
import type { Manifest } from '../../src/core/manifest';
import { NAMESPACES, topology } from '../checks/effective/topologies';
import {
  CONTROL_PLANE,
  type ControlPlane,
  eventually,
  START_TIMEOUT,
  startControlPlane,
} from '../support/control-plane';
import { Daemons } from '../support/processes';
import { planOf } from '../support/stack';
import { actionSetsOf, misordered, predicted, written } from './support/operator-output';
import { describeLive, upstreamProgram } from './support/programs';

const TOPOLOGIES = Number(process.env.UMBRELLA_TOPOLOGIES ?? 300);
/** One reconciliation takes time that is quadratic in the number of route rules. */
const BATCH = 50;
const SYSTEM = 'kuadrant-system';

const GATEWAY_API = '/apis/gateway.networking.k8s.io/v1';
const POLICIES = [
  '/apis/kuadrant.io/v1/authpolicies',
  '/apis/kuadrant.io/v1/ratelimitpolicies',
  '/apis/kuadrant.io/v1alpha1/tokenratelimitpolicies',
];
const ROUTING = ['gateways', 'httproutes', 'grpcroutes'].map((plural) => `${GATEWAY_API}/${plural}`);
const FILTERS = ['/apis/networking.istio.io/v1alpha3/envoyfilters', '/apis/extensions.istio.io/v1alpha1/wasmplugins'];
const AUTH_CONFIGS = '/apis/authorino.kuadrant.io/v1beta3/authconfigs';
const LIMITADORS = '/apis/limitador.kuadrant.io/v1alpha1/limitadors';

const inNamespace = (collection: string, namespace?: string) =>
  namespace ? collection.replace(/\/\w+$/, `/namespaces/${namespace}$&`) : collection;

for (const [version, program] of [
  ['1.5.2', 'kuadrant-operator'],
  ['1.4.6', 'kuadrant-operator-1.4'],
] as const) {
  describeLive([program], [...CONTROL_PLANE, 'upstream'], `explain, judged by kuadrant-operator ${version}`, () => {
    const operator = upstreamProgram(program);
    const compared = { authConfigs: 0, limits: 0, actionSets: 0 };
    let cluster: ControlPlane;
    let daemons: Daemons;

    /** A busy server drops a connection now and then. */
    const request: ControlPlane['request'] = (...args) => eventually('the API server', () => cluster.request(...args));

    const list = async (...collections: string[]): Promise<any[]> =>
      (await Promise.all(collections.map((each) => request('GET', each)))).flatMap(({ body }) => body.items);

    /** Gives the object as it was written, with the time of its creation. */
    async function create(manifest: Manifest): Promise<Manifest> {
      const { apiVersion, kind, metadata } = manifest;
      const plural = `${kind.toLowerCase().replace(/cy$/, 'cie').replace(/ss$/, 'sse')}s`;
      const collection = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${plural}`;
      const path = inNamespace(collection, metadata.namespace);
      const answer = await request('POST', path, manifest);
      const { status, body } = answer.status === 409 ? await request('GET', `${path}/${metadata.name}`) : answer;
      if (status >= 300) throw new Error(`${kind} ${metadata.name}: ${body.message}`);
      return { ...manifest, metadata: { ...metadata, creationTimestamp: body.metadata.creationTimestamp } };
    }

    /** A few at a time, since each request in flight takes a connection. */
    async function createAll(manifests: readonly Manifest[]): Promise<Manifest[]> {
      const created: Manifest[] = [];
      for (let start = 0; start < manifests.length; start += 16) {
        created.push(...(await Promise.all(manifests.slice(start, start + 16).map(create))));
      }
      return created;
    }

    beforeAll(async () => {
      cluster = await startControlPlane({ controllers: false });
      daemons = new Daemons(mkdtempSync(join(tmpdir(), 'umbrella-operator-')));
      const objects = planOf({ version }).objects.map(({ manifest }) => manifest);
      await cluster.installCrds(objects.filter(({ kind }) => kind === 'CustomResourceDefinition'));
      await cluster.installNeighbours(
        'gateway-api',
        'istio/envoyfilters',
        'istio/wasmplugins',
        'istio/peerauthentications',
      );
      for (const each of [
        ...NAMESPACES,
        ...objects.filter(({ kind }) => kind === 'Namespace' || kind === 'Kuadrant'),
      ]) {
        await create(each);
      }
      // The operator would make these in its first pass, and write no AuthConfig until a policy changes.
      const operand = (apiVersion: string, kind: string, spec: object) =>
        create({ apiVersion, kind, metadata: { name: kind.toLowerCase(), namespace: SYSTEM }, spec });
      await operand('operator.authorino.kuadrant.io/v1beta1', 'Authorino', {
        listener: { tls: { enabled: false } },
        oidcServer: { tls: { enabled: false } },
      });
      await operand('limitador.kuadrant.io/v1alpha1', 'Limitador', {});
      const spec = { controllerName: 'istio.io/gateway-controller' };
      await create({
        apiVersion: 'gateway.networking.k8s.io/v1',
        kind: 'GatewayClass',
        metadata: { name: 'istio' },
        spec,
      });
    }, START_TIMEOUT);

    // The operator runs only while a whole batch is in place, so that it reconciles a few times and not once an object.
    afterEach(async () => {
      await daemons.kill(operator);
      for (const { metadata } of NAMESPACES) {
        for (const each of [...POLICIES, ...ROUTING, ...FILTERS])
          await request('DELETE', inNamespace(each, metadata.name));
      }
      await request('DELETE', inNamespace(AUTH_CONFIGS, SYSTEM));
    }, START_TIMEOUT);

    afterAll(async () => {
      await daemons?.stop();
      await cluster?.stop();
    });

    const firsts = Array.from({ length: Math.ceil(TOPOLOGIES / BATCH) }, (_item, index) => 1 + index * BATCH);
    test.each(firsts)(
      `${BATCH} topologies from seed %i`,
      async (first) => {
        const manifests = Array.from({ length: BATCH }, (_item, index) =>
          topology(first + index, version !== '1.4.6'),
        ).flat();
        // Those that come first by name are made a second later, so that age and name disagree.
        const isLate = ({ metadata }: Manifest) => /[02468]-(policy|route)-0$/.test(metadata.name);
        const created = await createAll(manifests.filter((each) => !isLate(each)));
        await sleep(1000);
        created.push(...(await createAll(manifests.filter(isLate))));
        const input = new Inventory(
          [...NAMESPACES, ...created].map((manifest) => ({ manifest, location: {} })),
          { version },
        );
        const expected = predicted(input);

        const off = ['--metrics-bind-address=0', '--health-probe-bind-address=0'];
        // With no extensions and no module to serve, it listens on no port.
        const env = {
          OPERATOR_NAMESPACE: SYSTEM,
          WITH_EXTENSIONS: 'false',
          WASM_SERVER_FILE_PATH: join(cluster.dir, 'none'),
        };
        daemons.start(operator, [`--kubeconfig=${cluster.kubeconfig}`, ...off], env);
        const read = async () => {
          const actionSets = actionSetsOf(await list(...FILTERS));
          const [limitador] = await list(LIMITADORS);
          return { actionSets, output: written(await list(AUTH_CONFIGS), limitador?.spec.limits ?? [], actionSets) };
        };
        // It reports on the policies after it has written all else, but its first pass may see only part of the cluster.
        await eventually(
          'a status on each policy',
          async () => {
            await sleep(5000);
            if (!daemons.running(operator)) throw new Error(daemons.log(operator).slice(-2000));
            return (await list(...POLICIES)).every(({ status }) => status?.conditions?.length > 0);
          },
          600_000,
        );
        let seen = await read();
        for (
          let tries = 0;
          tries < 10 &&
          !isDeepStrictEqual(JSON.parse(JSON.stringify(seen.output)), JSON.parse(JSON.stringify(expected)));
          tries++
        ) {
          await sleep(3000);
          seen = await read();
        }

        expect(seen.output.authConfigs).toEqual(expected.authConfigs);
        expect(seen.output.limits).toEqual(expected.limits);
        expect(seen.output.gateways).toEqual(expected.gateways);
        expect(misordered(input, seen.actionSets)).toEqual([]);
        const amounts = [Object.keys(expected.authConfigs), expected.limits, Object.values(seen.actionSets).flat()].map(
          ({ length }) => length,
        );
        expect(Math.min(...amounts)).toBeGreaterThan(10);
        compared.authConfigs += amounts[0]!;
        compared.limits += amounts[1]!;
        compared.actionSets += amounts[2]!;
        process.stderr.write(
          `${version} agrees on seeds ${first} to ${first + BATCH - 1}. So far: ${JSON.stringify(compared)}\n`,
        );
      },
      START_TIMEOUT,
    );
  });
}
