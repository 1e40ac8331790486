/** A release for each tenant. */
import type { Schema } from '../../apis/schema';
import type { ComponentTemplate } from '../../tree/definition';
import { dig, isRecord } from '../../core/manifest';
import type { Plan, PlanComponent, PlanObject } from '../../core/plan';
import * as v from '../../values';
import type { OptionRule } from '../../values/settings';
import { sharedSchema } from '../../options/schema/shared';
import { shortened } from '../names';
import { bind, type Binding, fixOptions } from './bind';
import { type Chart, type HelmRelease, MAX_RELEASE_NAME } from './model';
import { same } from './patches';
import { chartVersion } from './stack-charts';
import { keyOf, RELEASE_NAME } from './template/tree';
import { userObjects } from './user-objects';

type Options = Readonly<Record<string, unknown>>;

const NOTES = [
  "The objects go to the namespace that `name` gives, which is the release's name unless set. Keep the release itself in another namespace, one that exists and that the tenant cannot write to: Helm stores it there before this chart has made the tenant's.",
  "Uninstalling leaves the tenant's namespace, and the keys in it.",
];

/** @param objects each tenant's objects, the user's among them, by its name. */
export function tenantReleases(
  plan: Plan,
  template: ComponentTemplate,
  objects: ReadonlyMap<string | undefined, readonly PlanObject[]>,
  needs: (tenant: PlanComponent) => HelmRelease[],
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
  const chartOf = (name: string, tenant: PlanComponent, binding: Binding, options: Options): Chart => ({
    ...fixOptions([{ ...binding, rules: [...binding.rules, validName(named)] }], {
      schema,
      options,
      standIn: (key, ref) => (key === 'name' ? v.named('name', v.orElse(ref, RELEASE_NAME)) : ref),
    }),
    name,
    description: `One tenant's instance${name === template.name ? '' : ', with what the app adds or changes for it'}.`,
    version: chartVersion(plan),
    appVersion: tenant.version,
    install: install(name, name === template.name ? 'NAME' : (tenant.tenant as string)),
    notes: NOTES,
  });

  const tenants = plan.components.filter(({ name }) => name === template.name);
  if (!tenants[0]) return { charts: [], releases: [] };
  const plain = bind(template, undefined, common);
  const plainChart = chartOf(template.name, tenants[0], plain, common);
  const charts = new Map<string, Chart>([['', plainChart]]);

  const releases = tenants.map((tenant): HelmRelease => {
    const name = tenant.tenant as string;
    const options = { ...inherited, ...tenant.options };
    const all = objects.get(name) ?? [];
    const bound = bind(
      template,
      all.filter(({ component }) => component === tenant.id),
      options,
    );
    const relied = reliedOn?.get(tenant.id) ?? [];
    const binding = { ...bound, covered: [...bound.covered, ...relied] };
    const extra = userObjects(
      all.filter(({ component }) => component !== tenant.id),
      plan.namespace,
    );
    // Tenants that the app changes in the same way share a chart.
    const pinned = binding.covered.reduce((values, path) => withValue(values, path, dig(options, ...path)), common);
    const changed = binding.objects.filter(({ manifest }, index) => manifest !== plain.objects[index]?.manifest);
    const isPlain =
      changed.length + extra.length + relied.length === 0 && binding.objects.length === plain.objects.length;
    const signature = isPlain ? '' : keyOf([binding.objects, extra, pinned, relied]);
    if (!charts.has(signature)) {
      const whole = {
        ...binding,
        rules: [...binding.rules, ...(extra.length > 0 ? [onlyFor(name)] : [])],
        objects: [...binding.objects, ...extra.map((each) => ({ ...each, file: `extra/${each.file}` }))],
      };
      charts.set(signature, chartOf(`${template.name}-${name}`, tenant, whole, pinned));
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
