/** Recognizes Trustee's tenants, and finds the options of each. */
import type { StackOptions, TrusteeTenantOptions } from '../../../imports/options';
import { groupBy } from '../../cluster/collections';
import { DEPLOYMENT, is } from '../../cluster/objects';
import { trusteeTenant } from '../../components/trustee/definition';
import { TRUSTEE_CONFIG } from '../../components/trustee-operator/kinds';
import { dig, identityOf, type Manifest } from '../../core/manifest';
import { fitOwn, type Target } from '../fit';
import { type Renderable, renderSection } from '../rendering';
import { isEqual, withValue } from '../values';
import { tenantHints } from './tenant-hints';
import { instanceOf, programOf, type Remainder, wholeRemainder, wholeTarget } from './whole-objects';

/** One tenant at a time is tried under this key, so that no trial copies a list of thousands. */
const ON_TRIAL = ['tenantOnTrial'];
const SECTION: Renderable = { path: ON_TRIAL, definition: trusteeTenant };

/** A tenant that is in the input. */
export interface FoundTenant {
  /** The least options that give its workload. */
  readonly start: TrusteeTenantOptions;
  /** Those with its labels. */
  readonly objects: readonly Manifest[];
}

export const targetOf = (objects: readonly Manifest[]): Target => wholeTarget(SECTION, objects, tenantHints(objects));

export const onTrial = (options: StackOptions, tenant: object | undefined): StackOptions =>
  withValue(options, ON_TRIAL, tenant);

/** The objects of a tenant of each mode, with every switch on that brings a kind. They say what to look for. */
export function sampleTenants(): Manifest[] {
  const name = 'sample';
  const access = { users: [name], admissionPolicy: true };
  const on = { enabled: true };
  const direct = { name, access, serviceMonitor: on, podDisruptionBudget: on, ibmSE: { pvName: name } };
  return [direct, { name, mode: 'operator' }].flatMap((tenant) => [
    ...renderSection(SECTION, onTrial({}, tenant)).objects.values(),
  ]);
}

/** Whether an instance is known by this object, as opposed to those that go with it. */
export const isMainObject = (manifest: Manifest): boolean => is(manifest, DEPLOYMENT, TRUSTEE_CONFIG);

/** By name. One that the stack would refuse is not among them, so its objects stay the user's own. */
export function findTenants(objects: readonly Manifest[], options: StackOptions): FoundTenant[] {
  const program = programOf(sampleTenants()[0] as Manifest);
  const labelled = objects.filter((each) => programOf(each) === program);
  return [...groupBy(labelled, instanceOf)]
    .flatMap(([name = '', all]) => {
      const own = all.filter(({ metadata }) => (metadata.namespace ?? name) === name);
      const workload = own.find(isMainObject);
      if (!workload) return [];
      const starts: TrusteeTenantOptions[] = is(workload, DEPLOYMENT)
        ? [{ name }]
        : [
            { name, mode: 'operator' },
            { name, mode: 'operator', operator: { multiTenant: true } },
          ];
      const start = starts.find((each) => {
        const { refused, objects: ours } = renderSection(SECTION, onTrial(options, each));
        return !refused && [...ours.values()].map(identityOf).includes(identityOf(workload));
      });
      return start ? { start, objects: own } : [];
    })
    .sort((a, b) => (a.start.name < b.start.name ? -1 : 1));
}

/** What all tenants have in common goes into `defaults`. */
function withTenants(options: StackOptions, all: readonly TrusteeTenantOptions[]): StackOptions {
  const [first, second] = all;
  if (!first) return options;
  const common = Object.entries(second ? first : {}).filter(([key, value]) =>
    all.every((each) => isEqual(dig(each, key), value)),
  );
  const tenants = all.map((tenant) => common.reduce((rest, [key]) => withValue(rest, [key], undefined), tenant));
  const defaults = common.length > 0 && { defaults: Object.fromEntries(common) };
  return { ...options, trustee: { ...options.trustee, ...defaults, tenants } };
}

/** @param input the objects that were read, by identity */
export function fitTenants(
  found: readonly FoundTenant[],
  shared: StackOptions,
  input: ReadonlyMap<string, Manifest>,
): { options: StackOptions; remainders: Remainder[] } {
  const tenants: TrusteeTenantOptions[] = [];
  const remainders = found.map(({ start, objects }) => {
    const target = targetOf(objects);
    // Tenants are mostly alike, and a search that starts from the last one is then soon over.
    const alike = onTrial(shared, { ...tenants.findLast(({ mode }) => mode === start.mode), ...start });
    const options = fitOwn(target.compare(alike).refused ? onTrial(shared, start) : alike, target);
    tenants.push({ name: start.name, ...(dig(options, ...ON_TRIAL) as object) });
    return wholeRemainder(SECTION, options, input);
  });
  return { options: withTenants(shared, tenants), remainders };
}
