import { runChecks } from '../../src/checks';
import { formatFinding } from '../../src/core/finding';
import { type ControlPlane, START_TIMEOUT, startControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { FAILING, HOLDING, SELF, SELF_PROPERTIES } from './support/cel-cases';
import { Mutator, seeded } from './support/mutations';
import { NEIGHBOUR_SAMPLES } from './support/neighbours';
import { SCHEMA_CASES, widget, widgetCrd } from './support/schema-cases';
import { upstreamManifests } from './support/upstream';

const SEED = Number(process.env.UMBRELLA_SEED ?? 7);
const SCHEMA_CHECKS = ['schema-violation', 'invalid-metadata', 'rule-not-evaluated', 'unknown-kind'];

describeWith(['etcd', 'kube-apiserver', 'upstream'], "the schema verdict is the API server's", () => {
  let plane: ControlPlane;
  let official: any[];
  let neighbours: any[];

  beforeAll(async () => {
    official = upstreamManifests('crds');
    neighbours = [...upstreamManifests('neighbours/gateway-api'), ...upstreamManifests('neighbours/cert-manager')];
    plane = await startControlPlane({ controllers: false });
    await plane.installCrds([...official, ...neighbours]);
  }, START_TIMEOUT);
  afterAll(() => plane?.stop());

  async function create(object: any, plural: string): Promise<{ accepted: boolean; message: string }> {
    const path = `/apis/${object.apiVersion}/namespaces/default/${plural}?dryRun=All&fieldValidation=Strict`;
    const { status, body } = await plane.request('POST', path, object);
    expect([201, 400, 422]).toContain(status);
    return { accepted: status === 201, message: String(body.message ?? '') };
  }

  /** The server has upstream's CRDs. The checks have the package's own, and `lent`. */
  async function compare(samples: any[], count: number, lent: any[]): Promise<void> {
    const mutator = new Mutator(seeded(SEED));
    const disagreements: string[] = [];
    const tally = { accepted: 0, refused: 0, byRule: 0 };
    for (let index = 0; index < count; index++) {
      const sample = samples[index % samples.length];
      const { spec } = [...official, ...neighbours].find((crd) => crd.spec.names.kind === sample.kind);
      const { schema } = spec.versions.find(({ name }: any) => sample.apiVersion.endsWith(`/${name}`));
      const manifest = mutator.mutate(
        { ...sample, metadata: { ...sample.metadata, namespace: 'default' } },
        schema.openAPIV3Schema,
      );
      const { accepted, message } = await create(manifest, spec.names.plural);
      const { findings } = runChecks([{ manifest, location: {} }], { crds: lent });
      // No check may stumble over a malformed object either.
      const ours = findings.filter(({ check, object }) => SCHEMA_CHECKS.includes(check) || !object);
      // Without the CRDs the verdict on Gateway API is partial, but it may not blame what the server accepts.
      if (accepted)
        ours.push(
          ...runChecks([{ manifest, location: {} }]).findings.filter(({ check }) => check === 'gateway-api-field'),
        );
      tally[accepted ? 'accepted' : 'refused']++;
      if (!accepted && !/in body|Required|Unsupported|Duplicate|Too |decoding|metadata|handled as/.test(message))
        tally.byRule++;
      if (accepted === (ours.length === 0) && ours.every(({ severity, object }) => severity === 'error' && object))
        continue;
      disagreements.push(
        [JSON.stringify(manifest), message, ...ours.map(formatFinding)].map((line) => line.slice(0, 900)).join('\n'),
      );
    }
    expect(disagreements.slice(0, 8)).toEqual([]);
    expect(Math.min(tally.accepted, tally.refused)).toBeGreaterThan(count / 4);
    expect(tally.byRule).toBeGreaterThan(count / 100);
  }

  test("on 3,000 mutations of upstream's examples", () => compare(upstreamManifests('samples'), 3000, []));

  test('on 1,000 mutations of Gateway API and cert-manager resources', () =>
    compare(NEIGHBOUR_SAMPLES, 1000, neighbours));

  test('on the table of schema features', async () => {
    await plane.installCrds([widgetCrd(Object.fromEntries(SCHEMA_CASES.map(([, schema], at) => [`f${at}`, schema])))]);
    const wrong: string[] = [];
    for (const [at, [name, , accepted, refused]] of SCHEMA_CASES.entries()) {
      for (const value of [...accepted, ...refused]) {
        const answer = await create(widget({ [`f${at}`]: value }), 'widgets');
        if (answer.accepted !== accepted.includes(value))
          wrong.push(`${name}: ${JSON.stringify(value)} ${answer.message}`);
      }
    }
    expect(wrong).toEqual([]);
  });

  test('on the table of CEL rules', async () => {
    const rules = [...HOLDING, ...FAILING];
    const fields = rules.map((rule, at) => [
      `f${at}`,
      { type: 'object', properties: SELF_PROPERTIES, 'x-kubernetes-validations': [{ rule }] },
    ]);
    await plane.installCrds([widgetCrd(Object.fromEntries(fields), 'cel.example.com')]);
    const refused: string[] = [];
    for (const [at, rule] of rules.entries()) {
      if (!(await create(widget({ [`f${at}`]: SELF }, 'cel.example.com'), 'widgets')).accepted) refused.push(rule);
    }
    expect(refused).toEqual(FAILING);
  });
});
