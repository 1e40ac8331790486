/** For charts made from a stack S and accepted values V, `helm template` gives what synthesis gives for V over S. */
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'yaml';
import type { Schema } from '../../../src/apis/schema';
import { dig } from '../../../src/core/manifest';
import { DEFAULT_VERSION, patchesOf } from '../../../src/core/releases';
import { sharedSchema } from '../../../src/options/schema/shared';
import { stackSchema } from '../../../src/components/stack/schema';
import { trusteeTenantSchema } from '../../../src/components/trustee/options';
import { scratch } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { errorsOf, manifestsOf, planOf } from '../../support/stack';
import { valuesOf } from './arbitrary';
import { comparable, filesOf, HELMS, mergeOver, RUNS, SEED, SLOW, template, tryTemplate } from './support';

/** Parsing the CRDs takes longer than all else, and no option but these reaches them. */
const NO_CRDS = { crds: { enabled: false } };

const STACKS: Record<string, any> = {
  'the default stack': NO_CRDS,
  'a stack with settings': {
    ...NO_CRDS,
    version: '1.5.1',
    containerRegistry: 'mirror.example.com/k',
    imagePullSecrets: ['pull'],
    highAvailability: true,
    networkPolicies: true,
    resourceNamespace: 'servers',
    kuadrantOperator: { replicas: 3, podAnnotations: { a: '{{ x }}', b: 'no' }, resources: { limits: { cpu: 2 } } },
    limitador: { storage: { redis: { configSecretRef: { name: 'redis' } } }, labels: { a: 'b' } },
    mcpGateway: { enabled: true },
    monitoring: { enabled: true, labels: { release: 'a' } },
    commonLabels: { a: 'common' },
    trustee: { operator: { enabled: true } },
  },
  'a stack of an older line': { ...NO_CRDS, version: '1.4.6', networkPolicies: true },
  'direct servers': {
    ...NO_CRDS,
    kuadrantOperator: { enabled: false },
    authorino: { enabled: true, mode: 'direct', replicas: 2 },
    limitador: { enabled: true, mode: 'direct' },
  },
};

function sample(schema: Schema, skip: (path: string) => boolean, count: number, salt: string): any[] {
  const seed = SEED + salt.length;
  const drawn = [3, 10].flatMap((density) => fc.sample(valuesOf(schema, skip, density), { seed, numRuns: count / 2 }));
  return drawn.map((values) => JSON.parse(JSON.stringify(values)));
}

/**
 * Takes keys out of the values until synthesis accepts them, so that most cases get past the rules. Returns the last
 * values that it refused, too.
 */
function mend(drawn: any, errors: (values: any) => readonly { field?: string }[]): { values: any; refused?: any } {
  const values = structuredClone(drawn);
  let refused;
  for (let found = errors(values); found.length > 0; found = errors(values)) {
    refused = structuredClone(values);
    const path = (found[0]!.field ?? '').replace(/^trustee\.tenants\[0\]\./, '').split(/[.[\]]+/);
    while (path.length > 0 && dig(values, ...path) === undefined) path.pop();
    const list = path.findIndex((_, index) => Array.isArray(dig(values, ...path.slice(0, index + 1))));
    if (list >= 0) path.length = list + 1;
    const key = path.pop() ?? Object.keys(values).at(-1)!;
    delete (dig(values, ...path) as any)[key];
  }
  return { values, refused };
}

describeWith(HELMS, 'the law', () => {
  describe.each(Object.entries(STACKS))('for %s', (name, stack) => {
    const files = filesOf(stack);
    const folder = scratch(files);
    const charts = Object.keys(files).flatMap((path) => /^([^/]+)\/Chart\.yaml$/.exec(path)?.[1] ?? []);
    const fixed = Object.keys(parse(files['kuadrant/fixed.yaml']!));
    // Null on a section would delete the fixed options in it, which the chart refuses.
    const keepsFixed = (values: any): boolean =>
      fixed.every(
        (key) => String(dig(mergeOver(stack, values), ...key.split('.'))) === String(dig(stack, ...key.split('.'))),
      );
    const skip = (path: string) =>
      fixed.includes(path) ||
      Boolean(stackSchema.properties![path]?.['x-outside-charts']) ||
      /^(namespace|installCRDs|extraObjects)$|(^|\.)crds$/.test(path);
    const version = { ...stackSchema.properties!.version, enum: patchesOf(stack.version ?? DEFAULT_VERSION) };
    const inLine = { ...stackSchema, properties: { ...stackSchema.properties, version } };
    const older = !version.enum.includes(DEFAULT_VERSION);
    // A chart with no version falls back on its own line, and synthesis on the default one.
    const cases = sample(inLine, skip, (older ? 4 : 8) * RUNS, name)
      .map((values) => (older ? { ...values, version: values.version ?? stack.version } : values))
      .filter(keepsFixed);

    test.each([{}, ...cases].map((values, index) => [index, HELMS[index % 2]!, values] as const))(
      'case %i, with %s',
      async (_, helm, drawn) => {
        const { values, refused } = mend(drawn, (each) => errorsOf(mergeOver(stack, each)));
        const rendered = await Promise.all(charts.map((chart) => template(helm, join(folder, chart), values)));
        const expected = manifestsOf(mergeOver(stack, values));
        // Synthesis leaves the stack's namespaces out when every component is off.
        const [got, wanted] = [rendered.flat(), expected].map((objects) =>
          comparable(objects, stack.resourceNamespace),
        );
        expect({ values, ...got }).toEqual({ values, ...wanted });
        if (!refused) return;
        const { status } = await tryTemplate(helm, join(folder, 'kuadrant-instance'), refused);
        const why = errorsOf(mergeOver(stack, refused));
        expect({ why, status }).toEqual({ why, status: 1 });
      },
      SLOW,
    );
  });

  describe('for a tenant', () => {
    const defaults = { podLabels: { a: 'b' }, replicas: 2 };
    const stack = { kuadrantOperator: { enabled: false }, imagePullSecrets: ['pull'] };
    const chart = join(
      scratch(filesOf({ ...stack, trustee: { defaults, tenants: [{ name: 'a' }] } })),
      'trustee-tenant',
    );
    const SHARED = [
      'version',
      'containerRegistry',
      'imagePullPolicy',
      'imagePullSecrets',
      'openshift',
      'highAvailability',
      'commonLabels',
      'commonAnnotations',
      'scheduling',
      'monitoring',
    ];
    const shared = Object.fromEntries(SHARED.map((key) => [key, sharedSchema.properties![key]!]));
    const schema = {
      ...trusteeTenantSchema,
      required: [],
      properties: { ...shared, ...trusteeTenantSchema.properties },
    };
    const stackOf = (values: any): any => {
      const all = Object.entries(mergeOver({ name: 'release', imagePullSecrets: ['pull'], ...defaults }, values));
      const part = (isShared: boolean) => Object.fromEntries(all.filter(([key]) => SHARED.includes(key) === isShared));
      return {
        kuadrantOperator: stack.kuadrantOperator,
        ...part(true),
        trustee: { tenants: [{ name: 'release', ...part(false) }] },
      };
    };
    const cases = sample(schema, () => false, 20 * RUNS, 'tenant');

    test.each([{}, ...cases].map((values, index) => [index, HELMS[index % 2]!, values] as const))(
      'case %i, with %s',
      async (_, helm, drawn) => {
        const { values, refused } = mend(drawn, (each) => errorsOf(stackOf(each)));
        const expected = planOf(stackOf(values)).objects.flatMap(({ tenant, manifest }) => (tenant ? [manifest] : []));
        expect({ values, ...comparable(await template(helm, chart, values)) }).toEqual({
          values,
          ...comparable(expected),
        });
        if (!refused) return;
        const why = errorsOf(stackOf(refused));
        expect({ why, status: (await tryTemplate(helm, chart, refused)).status }).toEqual({ why, status: 1 });
      },
      SLOW,
    );
  });
});
