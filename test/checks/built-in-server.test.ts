import { runChecks } from '../../src/checks';
import { openApiSchemas } from '../../src/checks/kubernetes/openapi';
import { packagedSchemas } from '../../src/checks/kubernetes/packaged';
import type { FieldType, KubernetesSchemas } from '../../src/checks/kubernetes/types';
import { isBuiltIn } from '../../src/checks/lib/kinds';
import { formatFinding } from '../../src/core/finding';
import { CONTROL_PLANE_1_29, type ControlPlane, START_TIMEOUT, startControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { BUILT_IN_SAMPLES } from './support/built-in-samples';
import { Mutator, seeded } from './support/mutations';

/** The server takes any volumes and claims in a StatefulSet, and then refuses its pods. */
const REFUSED_LATER = /\.volume(s|Mounts|ClaimTemplates)\[/;
const SEED = Number(process.env.UMBRELLA_SEED ?? 7);

/** Each field below a type, as `Struct.field: type`. */
function fieldsBelow(type: FieldType, into: Set<string>, seen = new Set<FieldType>()): string {
  if (typeof type === 'string') return type;
  if ('items' in type) return `list of ${fieldsBelow(type.items, into, seen)}`;
  if ('values' in type) return `map of ${fieldsBelow(type.values, into, seen)}`;
  if (!seen.has(type)) {
    seen.add(type);
    for (const [key, field] of type.fields) into.add(`${type.name}.${key}: ${fieldsBelow(field, into, seen)}`);
  }
  return 'struct';
}

/** The fields that only one of two has, for every stable kind that a server can store. */
function differences(document: any, ours: KubernetesSchemas): string[] {
  const [served, packaged] = [new Set<string>(), new Set<string>()];
  const theirs = openApiSchemas(document)!;
  const created = Object.values<any>(document.paths).flatMap(({ get, post }) =>
    get && post?.['x-kubernetes-action'] === 'post' ? [post['x-kubernetes-group-version-kind']] : [],
  );
  for (const { group, version, kind } of created) {
    if (!isBuiltIn(group) || !/^v\d+$/.test(version)) continue;
    const apiVersion = [group, version].filter(Boolean).join('/');
    fieldsBelow((theirs.of(apiVersion, kind) as any).struct, served);
    fieldsBelow((ours.of(apiVersion, kind) as any).struct, packaged);
  }
  expect(served.size).toBeGreaterThan(1000);
  const only = (a: Set<string>, b: Set<string>, side: string) =>
    [...a].filter((field) => !b.has(field)).map((field) => `${side} ${field}`);
  return [...only(served, packaged, 'server'), ...only(packaged, served, 'package')];
}

describeWith(['etcd', 'kube-apiserver'], "the verdict on Kubernetes' own kinds", () => {
  let plane: ControlPlane;
  let document: any;
  beforeAll(async () => {
    plane = await startControlPlane({ controllers: false });
    document = (await plane.request('GET', '/openapi/v2')).body;
  }, START_TIMEOUT);
  afterAll(() => plane?.stop());

  test('the packaged schemas have the fields and types of the API server', () => {
    expect(differences(document, packagedSchemas('1.34'))).toEqual([]);
  });

  /** A definition with its references filled in, as far as a mutation goes. */
  function resolved(schema: any): any {
    const { $ref, properties, items, additionalProperties, ...rest } = schema;
    if ($ref) return resolved(document.definitions[$ref.split('/').pop()]);
    if (rest.format === 'int-or-string') return { 'x-kubernetes-int-or-string': true };
    const inner = Object.entries(properties ?? {}).filter(([key]) => key !== 'status');
    return {
      ...rest,
      properties: properties && Object.fromEntries(inner.map(([key, field]) => [key, resolved(field)])),
      items: items && resolved(items),
      additionalProperties: additionalProperties && resolved(additionalProperties),
    };
  }

  test('is never a false error on 2,000 mutations, and misses no field or type', async () => {
    const mutator = new Mutator(seeded(SEED));
    const kinds = BUILT_IN_SAMPLES.map(({ apiVersion, kind, metadata, ...body }) => {
      const [path, { post }] = Object.entries<any>(document.paths).find(([path, { post }]) => {
        const served = post?.['x-kubernetes-group-version-kind'];
        return served?.kind === kind && path.includes(`/${apiVersion}/namespaces/`);
      })!;
      const { apiVersion: _a, kind: _k, metadata: _m, ...properties } = resolved(post.responses[201].schema).properties;
      // The mutator changes what is under `spec`, and some kinds have their fields at the top.
      const schema = { properties: { spec: { type: 'object', properties } } };
      return {
        apiVersion,
        kind,
        sample: { metadata, spec: body },
        schema,
        path: path.replace('{namespace}', 'default'),
      };
    });
    const wrong: string[] = [];
    const tally = { accepted: 0, undecodable: 0, invalid: 0, missed: 0 };
    for (let index = 0; index < 2000; index++) {
      const { apiVersion, kind, sample, schema, path } = kinds[index % kinds.length]!;
      const { metadata, spec } = index < kinds.length ? sample : mutator.mutate(sample, schema);
      const manifest = { ...(spec?.constructor?.name === 'Object' && spec), apiVersion, kind, metadata };
      const { status, body } = await plane.request('POST', `${path}?dryRun=All&fieldValidation=Strict`, manifest);
      const errors = runChecks([{ manifest, location: {} }], { kubernetes: packagedSchemas('1.34') }).findings.filter(
        ({ severity, field = '' }) =>
          severity === 'error' && !(status === 201 && kind === 'StatefulSet' && REFUSED_LATER.test(field)),
      );
      tally[status === 201 ? 'accepted' : status === 400 ? 'undecodable' : 'invalid']++;
      if (status === 422 && errors.length === 0) tally.missed++;
      const agrees =
        status === 201 ? errors.length === 0 : errors.length > 0 || (status !== 400 && index >= kinds.length);
      // No check may stumble over a malformed object either.
      if (agrees && errors.every(({ object }) => object)) continue;
      wrong.push(
        [`${status} ${body.message ?? ''}`, ...errors.map(formatFinding), JSON.stringify(manifest)].join('\n'),
      );
    }
    expect(wrong.slice(0, 5)).toEqual([]);
    expect(Math.min(tally.accepted, tally.undecodable, tally.invalid)).toBeGreaterThan(300);
    expect(tally.missed).toBeLessThan(tally.invalid / 4);
  });
});

describeWith(CONTROL_PLANE_1_29, 'an older Kubernetes', () => {
  test(
    'has the fields that the packaged schemas give for its version',
    async () => {
      const plane = await startControlPlane({ controllers: false, version: '1.29' });
      try {
        const { body } = await plane.request('GET', '/openapi/v2');
        // A field that 1.31 dropped is taken with any value.
        expect(differences(body, packagedSchemas('1.29'))).toEqual([
          'server ClaimSource.resourceClaimName: string',
          'server ClaimSource.resourceClaimTemplateName: string',
          'server PodResourceClaim.source: struct',
          'package PodResourceClaim.source: any',
        ]);
      } finally {
        await plane.stop();
      }
    },
    START_TIMEOUT,
  );
});
