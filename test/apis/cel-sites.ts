import { CRDS, type CrdEntry, loadCrd } from '../../imports/crds';
import type { CelRule, Schema } from '../../src/apis/schema';
import { authRules, type Cases, celCases, limits } from './cel-cases';

/** Stands in a path for any key of a map. */
const ENTRY = '*';

/** One place in one version of a CRD that has CEL rules. */
export interface Site {
  readonly crd: CrdEntry;
  readonly version: string;
  readonly path: readonly string[];
  readonly rules: readonly CelRule[];
}

export function rootSchema(crd: any, version: string): Schema {
  return crd.spec.versions.find(({ name }: any) => name === version).schema.openAPIV3Schema;
}

export function child(schema: Schema, step: string): Schema {
  return step === ENTRY ? (schema.additionalProperties ?? schema.items)! : schema.properties![step]!;
}

function* pathsWithRules(schema: Schema, path: string[]): Generator<Pick<Site, 'path' | 'rules'>> {
  const rules = schema['x-kubernetes-validations'];
  if (rules) yield { path, rules };
  const steps = schema.additionalProperties || schema.items ? [ENTRY] : Object.keys(schema.properties ?? {});
  for (const step of steps) yield* pathsWithRules(child(schema, step), [...path, step]);
}

export const SITES: readonly Site[] = CRDS.flatMap((crd) =>
  (loadCrd(crd.name) as any).spec.versions.flatMap(({ name: version, schema }: any) =>
    [...pathsWithRules(schema.openAPIV3Schema, [])].map((found) => ({ crd, version, ...found })),
  ),
);

/** What a policy must hold besides its target. */
function leastContent(kind: string): object {
  return kind === 'AuthPolicy' ? { rules: authRules } : kind.endsWith('RateLimitPolicy') ? { limits } : {};
}

export function casesOf({ crd }: Site, { message }: CelRule): Cases | undefined {
  return celCases(leastContent(crd.kind))[message];
}

/** The smallest value that a schema takes, CEL aside. */
function least(schema: Schema, field: string, kind: string): unknown {
  if (field === 'targetRef') {
    const target = /Policy$/.test(kind) ? 'Gateway' : 'HTTPRoute';
    return { group: 'gateway.networking.k8s.io', kind: target, name: 'target' };
  }
  if (schema.type === 'array') return [];
  if (schema.type !== 'object') return schema.default ?? 'example.com';
  if (schema.minProperties) return { name: 'value' };
  return Object.fromEntries((schema.required ?? []).map((name) => [name, least(child(schema, name), name, kind)]));
}

/** The `spec` and `status` of an object that has a value at a site, and is otherwise as small as it can be. */
export function bodyWith({ crd, version, path }: Site, value: unknown): Record<string, unknown> {
  const build = (schema: Schema, depth: number): any => {
    const step = path[depth];
    if (step === undefined && schema.type !== 'object') return value;
    const base = least(schema, path[depth - 1] ?? '', crd.kind) as object;
    if (step === undefined) return { ...base, ...(value as object) };
    const inner = build(child(schema, step), depth + 1);
    return schema.items ? [inner] : { ...base, [step === ENTRY ? 'entry' : step]: inner };
  };
  const body = build(rootSchema(loadCrd(crd.name), version), 0);
  return path[1] === 'targetRef' ? { spec: { ...body.spec, ...leastContent(crd.kind) } } : body;
}
