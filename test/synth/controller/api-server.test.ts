import { join } from 'node:path';
import fc from 'fast-check';
import { STACK_RESOURCE } from '../../../src/apis/stack-resource';
import { stackSchema } from '../../../src/components/stack/schema';
import { normalize } from '../../../src/options/normalize';
import { fileOptionsIn } from '../../../src/stack-file/spec';
import { planOfSpec } from '../../../src/synth/controller/spec';
import { scratch } from '../../support/cli';
import {
  CONTROL_PLANE,
  CONTROL_PLANE_1_29,
  type ControlPlane,
  eventually,
  START_TIMEOUT,
  startControlPlane,
} from '../../support/control-plane';
import { documentsIn, EVERYTHING, filesOf } from '../../support/gitops';
import { describeWith } from '../../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../../support/stack';
import { valuesOf } from '../helm/arbitrary';
import { RUNS, SEED } from '../helm/support';

jest.mock('../../../src/synth/controller/image', () => ({ imageFiles: () => [] }));

const { apiVersion, kind, plural } = STACK_RESOURCE;
const STACKS = `/apis/${apiVersion}/${plural}`;
const LEAN = { crds: { enabled: false }, controller: { image: 'registry.example.com/team/umbrella:1' } };

/** Options that pass the schema, each with one section, since few mixtures of them all make a stack. */
function samples(numRuns: number): object[] {
  return Object.entries(stackSchema.properties!).flatMap(([key, schema]) =>
    fc
      .sample(
        valuesOf(schema, (path) => /(^|\.)(from|chart|manifests)$/.test(path), 3, key),
        { seed: SEED, numRuns },
      )
      .flatMap((value) => {
        const { value: options, findings } = normalize(stackSchema, { [key]: value }, { locate: () => ({}) });
        const usable = findings.every(({ severity }) => severity !== 'error') && fileOptionsIn(options).length === 0;
        return usable ? [{ ...(options as object), crds: LEAN.crds }] : [];
      }),
  );
}

describe.each([
  ['1.34', CONTROL_PLANE, undefined],
  ['1.29', CONTROL_PLANE_1_29, '1.29'],
] as const)('Kubernetes %s', (_, needs, version) =>
  describeWith(needs, 'with install/ applied as the guide says', () => {
    let cluster: ControlPlane;
    const files = filesOf('controller', planOf({ ...LEAN, highAvailability: true }));
    const install = join(scratch(files), 'install');
    const create = (body: object) =>
      cluster.request('POST', `${STACKS}?dryRun=All&fieldValidation=Ignore`, {
        apiVersion,
        kind,
        metadata: { name: 'a' },
        ...body,
      });

    beforeAll(async () => {
      cluster = await startControlPlane({ controllers: false, version });
      await cluster.kubectl(['apply', '-f', join(install, '00-crd.yaml')]);
      await eventually('the CRD', async () => (await cluster.request('GET', `/apis/${apiVersion}`)).body.resources);
      await cluster.kubectl(['apply', '--server-side', '--warnings-as-errors', '-f', install]);
    }, START_TIMEOUT);
    afterAll(() => cluster?.stop());

    test('the pod passes restricted, which its namespace enforces', async () => {
      const { spec } = find(documentsIn(files, /^install\/20/), 'Deployment').spec.template;
      const pod = (spec: object) =>
        cluster.request('POST', '/api/v1/namespaces/umbrella-system/pods?dryRun=All', {
          metadata: { name: 'a' },
          spec,
        });
      expect(await pod(spec)).toMatchObject({ status: 201, warnings: [] });
      expect((await pod({ ...spec, securityContext: {} })).body.message).toContain('violates PodSecurity "restricted');
    });

    test('a misspelt option is kept for the controller to refuse, wherever it is', async () => {
      const spec = {
        namspace: 'a',
        authorino: { affinity: { nodeAfinity: {} } },
        trustee: { tenants: [{ name: 'a', nme: 1 }] },
      };
      const { body } = await create({ spec });
      expect(() => planOfSpec(body.spec, 'a')).toThrow(
        /nodeAfinity: unknown key[^]*namspace: unknown key[^]*nme: unknown key/,
      );
    });

    test.each<[object, string]>([
      [{ spce: { version: '1.5.0' } }, 'spec: Required value'],
      [{ spec: { version: '1.9.9' } }, 'spec.version: Unsupported value'],
      [{ spec: { include: ['a'] } }, 'the controller reads neither'],
      [{ spec: { addons: [{ name: 'cert-manager' }] } }, 'the controller reads neither'],
      [{ spec: { release: { chart: 'a' } } }, 'the controller reads neither'],
      [{ spec: { authorino: { crds: { from: 'a' } } } }, 'the controller reads neither'],
    ])('%j is refused', async (body, message) => {
      expect((await create(body)).body.message).toContain(message);
    });

    if (version) return;

    test('options are stored as they are written, and give the objects of the stack file', async () => {
      let stacks = 0;
      for (const spec of samples(3 * RUNS)) {
        const { body } = await create({ spec });
        expect(body.spec ?? body.message).toEqual(spec);
        const options = { controller: {}, ...spec };
        if (errorsOf(options).length > 0) continue;
        stacks++;
        expect(planOfSpec(body.spec, 'a').objects.map(({ manifest }) => manifest)).toEqual(manifestsOf(options));
      }
      expect(stacks).toBeGreaterThan(30);
    });

    test('the controller may write every role of a stack, and none that grants more', async () => {
      const headers = { 'impersonate-user': 'system:serviceaccount:umbrella-system:umbrella-controller' };
      const write = (role: any) => {
        const place = role.kind === 'Role' ? 'namespaces/default/roles' : 'clusterroles';
        const body = { ...role, metadata: { name: 'trial' } };
        return cluster.request('POST', `/apis/rbac.authorization.k8s.io/v1/${place}?dryRun=All`, body, { headers });
      };
      const roles = (['1.4.6', '1.5.2'] as const)
        .flatMap((version) => manifestsOf({ ...EVERYTHING, ...LEAN, version }))
        .filter(({ kind }) => kind.endsWith('Role'));
      await eventually('the binding', async () => (await write(roles[0])).status === 201);
      for (const role of roles) expect((await write(role)).body.message).toBeUndefined();
      const more = { kind: 'ClusterRole', rules: [{ apiGroups: [''], resources: ['nodes'], verbs: ['delete'] }] };
      expect((await write(more)).body.message).toContain('attempting to grant RBAC permissions not currently held');
    });
  }),
);
