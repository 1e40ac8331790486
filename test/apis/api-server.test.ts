import fc from 'fast-check';
import { CRDS, loadCrd } from '../../imports/crds';
import {
  CONTROL_PLANE,
  CONTROL_PLANE_1_29,
  type ControlPlane,
  START_TIMEOUT,
  startControlPlane,
} from '../support/control-plane';
import type { Answer } from '../support/control-plane-api';
import { describeWith } from '../support/needs';
import { Change } from './cel-cases';
import { bodyWith, casesOf, child, rootSchema, type Site, SITES } from './cel-sites';
import { upstreamFiles } from './upstream';

/** Upstream's CRDs are installed beside ours, with this before their group. */
const THEIRS = 'upstream.';
const DRY_RUN = '?dryRun=All&fieldValidation=Strict';
const crdFor = (kind: string) => CRDS.find((crd) => crd.kind === kind)!;
const causes = ({ body }: Answer): string[] => (body.details?.causes ?? []).map(({ message }: any) => message);

function collection(side: string, { apiVersion, kind }: any): string {
  return `/apis/${side}${apiVersion}/namespaces/default/${crdFor(kind).name.split('.')[0]}`;
}

describeWith([...CONTROL_PLANE, 'upstream'], 'our CRDs on a real API server', () => {
  const theirs = new Map(upstreamFiles('crds').map(({ manifest }) => [manifest.metadata.name, manifest]));
  let cluster: ControlPlane;
  let count = 0;

  beforeAll(async () => {
    cluster = await startControlPlane({ controllers: false });
    const renamed = [...theirs.values()].map((crd) => {
      const group = THEIRS + crd.spec.group;
      return { ...crd, metadata: { name: `${crd.spec.names.plural}.${group}` }, spec: { ...crd.spec, group } };
    });
    await cluster.installCrds([...CRDS.map(({ name }) => loadCrd(name)), ...renamed]);
  }, START_TIMEOUT);
  afterAll(() => cluster?.stop());

  function create(side: string, manifest: any, query = DRY_RUN): Promise<Answer> {
    const metadata = { ...manifest.metadata, namespace: 'default' };
    const body = { ...manifest, apiVersion: side + manifest.apiVersion, metadata };
    return cluster.request('POST', collection(side, manifest) + query, body);
  }

  test("take each of upstream's samples whole, and give it upstream's defaults", async () => {
    const samples = upstreamFiles('samples');
    expect(samples).toHaveLength(248);
    for (const { name, manifest } of samples) {
      const [ours, upstream] = await Promise.all([create('', manifest), create(THEIRS, manifest)]);
      expect({ name, status: ours.status, message: ours.body.message }).toEqual({ name, status: 201 });
      // A null is how YAML spells a field that was left empty, and the API server drops it.
      const given = JSON.parse(JSON.stringify({ spec: manifest.spec }, (_, value) => value ?? undefined));
      expect({ name, ...ours.body }).toMatchObject({ name, ...given });
      expect({ name, spec: ours.body.spec }).toEqual({ name, spec: upstream.body.spec });
    }
  });

  test("refuse each rejected sample for upstream's reason", async () => {
    const samples = upstreamFiles('samples-rejected');
    expect(samples).toHaveLength(18);
    const verdict = (answer: Answer) => ({
      status: answer.status,
      why: answer.status === 422 ? causes(answer).sort() : answer.body.message,
    });
    for (const { name, manifest } of samples) {
      const [ours, upstream] = await Promise.all([create('', manifest), create(THEIRS, manifest)]);
      expect([400, 404, 422]).toContain(ours.status);
      expect({ name, ...verdict(ours) }).toEqual({ name, ...verdict(upstream) });
    }
  });

  /** Sends a value at a site, as a creation or an update. */
  async function send(side: string, site: Site, value: unknown): Promise<Answer> {
    const { crd, version, path } = site;
    const head = { apiVersion: `${crd.group}/${version}`, kind: crd.kind, metadata: { name: `case-${count++}` } };
    const inStatus = path[0] === 'status';
    if (!(value instanceof Change) && !inStatus) return create(side, { ...head, ...bodyWith(site, value) });

    const created = await create(side, { ...head, ...(value instanceof Change && bodyWith(site, value.before)) }, '');
    expect(created.body.message).toBeUndefined();
    const url = `${collection(side, head)}/${head.metadata.name}${inStatus ? '/status' : ''}${DRY_RUN}`;
    return cluster.request('PUT', url, {
      ...created.body,
      ...bodyWith(site, value instanceof Change ? value.after : value),
    });
  }

  /** Whether ours takes the value, and which of the site's rules it breaks. Upstream's must say the same. */
  async function judge(site: Site, value: unknown): Promise<{ accepted: boolean; broken: number[] }> {
    const theirRules = site.path.reduce(child, rootSchema(theirs.get(site.crd.name), site.version));
    const verdict = async (side: string, rules: Site['rules']) => {
      const answer = await send(side, site, value);
      const broken = rules.flatMap(({ message }, index) =>
        causes(answer).some((cause) => cause.endsWith(`: ${message.trim()}`)) ? [index] : [],
      );
      return { value, accepted: answer.status < 300, broken };
    };
    const [ours, upstream] = await Promise.all([
      verdict('', site.rules),
      verdict(THEIRS, theirRules['x-kubernetes-validations']!),
    ]);
    expect(ours).toEqual(upstream);
    return ours;
  }

  describe.each(SITES.map((site) => [`${site.crd.kind} ${site.version} ${site.path.join('.')}`, site] as const))(
    '%s',
    (_, site) => {
      test.each(site.rules.map((rule, index) => [rule.message, rule, index] as const))('%s', async (_, rule, index) => {
        const { passes, fails } = casesOf(site, rule)!;
        for (const value of passes) expect(await judge(site, value)).toMatchObject({ accepted: true });
        for (const value of fails) {
          expect(await judge(site, value)).toMatchObject({ accepted: false, broken: expect.arrayContaining([index]) });
        }
      });

      if (site.rules.length < 3) return;
      test("mixtures of the cases break the same rules as upstream's", async () => {
        const values = site.rules
          .flatMap((rule) => Object.values(casesOf(site, rule)!).flat())
          .flatMap((value) => (value instanceof Change ? [value.after] : [value]));
        const mixture = fc.array(fc.constantFrom(...values), { minLength: 2, maxLength: 3 });
        const property = fc.asyncProperty(
          mixture,
          async (parts) => void (await judge(site, Object.assign({}, ...parts))),
        );
        await fc.assert(property, { seed: 2, numRuns: 40 });
      });
    },
  );
});

// The API server estimates the cost of each rule when a CRD is created, and older ones estimate differently.
describeWith(CONTROL_PLANE_1_29, 'our CRDs on Kubernetes 1.29', () => {
  let cluster: ControlPlane;
  beforeAll(async () => {
    cluster = await startControlPlane({ version: '1.29', controllers: false });
  }, START_TIMEOUT);
  afterAll(() => cluster?.stop());

  test('install with a client-side apply', async () => {
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: CRDS.map(({ name }) => loadCrd(name)) });
    const { stdout } = await cluster.kubectl(['apply', '-f', '-'], { input });
    expect(stdout.match(/ created$/gm)).toHaveLength(CRDS.length);
  });
});
