/** A release for each tenant. */
import type { Schema } from '../../apis/schema';
import type { ComponentTemplate } from '../../tree/definition';
import { dig, isRecord, same } from '../../core/manifest';
import type { Plan, PlanComponent, PlanObject } from '../../core/plan';
import * as v from '../../values';
import { Compiler } from '../../values/compile';
import type { OptionRule } from '../../values/settings';
import { sharedSchema } from '../../options/schema/shared';
import { shortened } from '../names';
import { bind, fixOptions } from './bind';
import { Memo } from './memo';
import { type Chart, type ChartObject, type HelmRelease, keyOfObject, MAX_RELEASE_NAME } from './model';
import type { Compute } from './patches';
import { chartVersion } from './stack-charts';
import { keyOf } from './template/keys';
import { type Path, RELEASE_NAME } from './template/tree';
import { userObjects } from './user-objects';

type Options = Readonly<Record<string, unknown>>;

const NOTES = [
  "The objects go to the namespace that `name` gives, which is the release's name unless set. Keep the release itself in another namespace, one that exists and that the tenant cannot write to: Helm stores it there before this chart has made the tenant's.",
  "Uninstalling leaves the tenant's namespace, and the keys in it.",
];

/** From this many tenants on, compiling the template costs less than interpreting it for each. */
const COMPILED_FROM = 10;

/** What one chart is made from. */
interface Contents {
  /** The component's objects, with the app's patches. */
  readonly objects: readonly ChartObject[];
  /** The user's objects. */
  readonly extra: readonly ChartObject[];
  readonly covered: readonly Path[];
  /** The options that all tenants have, and the tenant's own where they are covered. */
  readonly pinned: Options;
}

/** @param byTenant each tenant's objects, the user's among them, by its name. */
export function tenantReleases(
  plan: Plan,
  template: ComponentTemplate,
  byTenant: ReadonlyMap<string | undefined, readonly PlanObject[]>,
  needs: (tenant: PlanComponent) => HelmRelease[],
  memo: Memo,
): { charts: Chart[]; releases: HelmRelease[] } {
  const { schema: own, defaults, reliedOn } = template.perTenant as NonNullable<ComponentTemplate['perTenant']>;
  const read = new Set(template.usage.bound.map(([key]) => key));
  const shared = Object.entries(sharedSchema.properties ?? {}).filter(
    ([key]) => read.has(key) && !own.properties?.[key],
  );
  const { name: _, ...rest } = own.properties ?? {};
  const named = { ...own.properties?.name, 'x-default': "the release's name" };
  const schema: Schema = { ...own, properties: { name: named, ...Object.fromEntries(shared), ...rest } };
  const inherited = Object.fromEntries(
    shared.map(([key]) => [key, plan.options[key]]).filter(([, value]) => value !== undefined),
  );
  const common: Options = { ...inherited, ...defaults };

  const install = (chart: string, tenant: string): string =>
    `${releaseName(`${template.name}-${tenant}`)} ./${chart} --namespace ${plan.namespace} --values ${valuesPath(tenant)}`;

  const tenants = plan.components.filter(({ name }) => name === template.name);
  if (!tenants[0]) return { charts: [], releases: [] };
  const compiler = tenants.length >= COMPILED_FROM ? new Compiler() : undefined;
  const evaluator = (options: Options): Compute =>
    compiler?.evaluator(options) ?? v.evaluator((path) => dig(options, ...path));
  const plain = bind(template, undefined, evaluator(common), memo);
  const plainObjects = new Map(plain.objects.map((object) => [object.file, object]));
  const variants = new Memo();
  // The templates hold the stack's options where those are fixed.
  const stackWord = wordNotIn(JSON.stringify([plan.options, common]));

  const chartOf = (name: string, tenant: PlanComponent, { objects, extra, covered, pinned }: Contents): Chart => {
    const isPatched = objects.some((object) => object !== plainObjects.get(object.file));
    const added = (isPatched ? (byTenant.get(tenant.tenant) ?? []) : extra).map(({ manifest }) => manifest);
    const word = wordNotIn(JSON.stringify([pinned, added]), stackWord);
    const [chartBlank, tenantBlank] = [`${word}C`.padEnd(template.name.length, 'c'), `${word}T`];
    const files = objects.map(({ file }) => file);
    // A covered name is fixed, which binds the chart to its tenant already. The rule would compare it with the blank.
    const needsGuard = extra.length > 0 && !covered.some(([key]) => key === 'name');
    // A patch that covers no option leaves the values as they are, so these come from the unpatched objects.
    const { values, fix } = variants.once(JSON.stringify([files, covered, pinned, needsGuard && word]), () => {
      const rules = [...plain.rules, ...(needsGuard ? [onlyFor(tenantBlank)] : []), validName(named)];
      const binding = { ...plain, objects: plain.objects.filter(({ file }) => files.includes(file)), covered, rules };
      return fixOptions(
        [binding],
        {
          schema,
          options: pinned,
          standIn: (key, ref) => (key === 'name' ? v.named('name', v.orElse(ref, RELEASE_NAME)) : ref),
        },
        memo,
      );
    });
    const filling = { [chartBlank]: name, [tenantBlank]: tenant.tenant as string };
    return {
      name,
      blanks: { family: template.name, chart: chartBlank, filling },
      values,
      objects: [...fix(objects), ...extra.map((each) => ({ ...each, file: `extra/${each.file}` }))],
      description: `One tenant's instance${name === template.name ? '' : ', with what the app adds or changes for it'}.`,
      version: chartVersion(plan),
      appVersion: tenant.version,
      install: install(name, name === template.name ? 'NAME' : (tenant.tenant as string)),
      notes: NOTES,
    };
  };
  const plainContents = { objects: plain.objects, extra: [], covered: [], pinned: common };
  const charts = new Map<string, Chart>([['', chartOf(template.name, tenants[0], plainContents)]]);

  const releases = tenants.map((tenant): HelmRelease => {
    const name = tenant.tenant as string;
    const options = { ...inherited, ...tenant.options };
    const all = byTenant.get(name) ?? [];
    const bound = bind(
      template,
      all.filter(({ component }) => component === tenant.id),
      evaluator(options),
      memo,
    );
    const objects = bound.objects.map((object) => {
      const unpatched = plainObjects.get(object.file);
      return unpatched && unpatched.manifest === object.manifest ? unpatched : object;
    });
    const relied = reliedOn?.get(tenant.id) ?? [];
    const covered = [...bound.covered, ...relied];
    const extra = userObjects(
      all.filter(({ component }) => component !== tenant.id),
      plan.namespace,
    );
    const pinned = covered.reduce((values, path) => withValue(values, path, dig(options, ...path)), common);
    const isPlain =
      extra.length + relied.length === 0 && plain.objects.every((object, index) => object === objects[index]);
    // Tenants that the app changes in the same way share a chart.
    const signature = isPlain ? '' : keyOf([objects.map(keyOfObject), extra.map(keyOfObject), pinned, relied]);
    if (!charts.has(signature)) {
      charts.set(signature, chartOf(`${template.name}-${name}`, tenant, { objects, extra, covered, pinned }));
    }
    return {
      name: releaseName(`${template.name}-${name}`),
      chart: charts.get(signature) as Chart,
      namespace: plan.namespace,
      needs: needs(tenant),
      // A tenant's pod waits for Secrets that the tenant has yet to supply.
      wait: false,
      values: { path: valuesPath(name), content: { name, ...difference(options, common) } },
    };
  });
  return { charts: [...charts.values()], releases };
}

/** The start of a chart's blanks. Filling them must never change a text of the user's. */
function wordNotIn(text: string, start = 'Blank'): string {
  let word = start;
  while (text.includes(word)) word += 'Z';
  return word;
}

const valuesPath = (tenant: string): string => `tenants/${tenant}.yaml`;

const NAME = new v.Expr<string>('ref', ['name']);

/** The schema sees only a name that is given, and a release's may have dots. */
const validName = ({ pattern }: Schema): OptionRule => ({
  severity: 'error',
  condition: v.not(v.matches(NAME, pattern as string)),
  path: ['name'],
  message: "is unset, and the release's name cannot be that of a namespace",
  remedy: 'Set it to lower-case letters, digits and dashes.',
});

/** The user's objects stay in the namespace that the app gave them, and belong to one release. */
const onlyFor = (tenant: string): OptionRule => ({
  severity: 'error',
  condition: v.not(v.eq(NAME, tenant)),
  path: ['name'],
  message: `must be ${tenant}, since this chart holds objects of that tenant`,
  remedy: `Pass --values ${valuesPath(tenant)}, or use the plain tenant chart.`,
});

const releaseName = (name: string): string => shortened(name, MAX_RELEASE_NAME);

function withValue(values: Options, [key, ...rest]: readonly string[], value: unknown): Options {
  const inner = rest.length > 0 ? withValue((values[key as string] ?? {}) as Options, rest, value) : value;
  return inner === undefined || (rest.length > 0 && value === undefined && !values[key as string])
    ? Object.fromEntries(Object.entries(values).filter(([name]) => name !== key))
    : { ...values, [key as string]: inner };
}

/** The values that Helm must merge over `base` to get `wanted`. */
function difference(wanted: Options, base: Options): Options {
  const entries = Object.keys({ ...base, ...wanted }).flatMap((key) => {
    const [value, other] = [dig(wanted, key), dig(base, key)];
    if (same(value, other)) return [];
    return [[key, isRecord(value) && isRecord(other) ? difference(value, other) : (value ?? null)]];
  });
  return Object.fromEntries(entries) as Options;
}
