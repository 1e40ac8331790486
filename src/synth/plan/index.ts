import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Location } from '../../core/finding';
import { isClusterScoped, phaseOfKind } from '../../core/kinds';
import { dig, groupOf, type Manifest } from '../../core/manifest';
import { marksOf } from '../../tree/marks';
import { Resource } from '../../tree/resource';
import { Phase } from '../../core/phase';
import { annotatedPhase } from '../../core/phase-annotation';
import type { Plan, PlanComponent, PlanObject } from '../../core/plan';
import { DEFAULT_VERSION } from '../../core/releases';
import { isSecretMaker } from '../../core/secret-makers';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { honourDependencies } from './dependencies';
import { addonHints } from './addon-hints';
import { type Entry, sorted } from './order';
import { type Found, type Region, walk } from './walk';

interface Placed extends Entry, Pick<Found, 'external'> {
  readonly component?: PlanComponent;
  readonly part?: string;
  /** Whether it has its phase only from its kind. */
  readonly byKind: boolean;
}

/**
 * One Plan for each `KuadrantStack` of an app, or one for an app with none. Objects outside every stack belong to
 * all of them.
 */
export function buildPlans(app: IConstruct): Plan[] {
  const { stacks, rest, dependents } = walk(app);
  if (stacks.length === 0) return [planOf([rest], dependents)];
  return stacks.map((stack) => planOf([stack, rest], dependents));
}

function planOf(regions: readonly Region[], dependents: readonly IConstruct[]): Plan {
  const stack = regions[0]?.stack;
  const components = regions.flatMap((region) => region.components);
  const entries = withoutFallbacks(regions.flatMap(({ objects }) => objects.map(entryOf)));
  dropStrayNamespaces(entries);
  followTenants(entries, components);
  orderSecretMakers(entries, components, stack && marksOf(stack)?.stack?.options);
  const ordered = dependents.length > 0 ? honourDependencies(entries, dependents) : sorted(entries);
  const objects = components.some(({ addon }) => addon) ? addonsFirst(ordered, components) : ordered.map(planObject);
  const { namespace, version, options, emptyInputs, imageLock } = (stack && marksOf(stack)?.stack) ?? {
    namespace: components.find(({ tenant }) => !tenant)?.namespace ?? DEFAULT_NAMESPACE,
    version: DEFAULT_VERSION,
    options: {},
  };
  return {
    name: stack?.node.id ?? 'stack',
    namespace,
    version,
    options,
    ...(emptyInputs?.length && { emptyInputs }),
    ...(imageLock && { imageLock }),
    objects,
    components,
    warnings: [...regions.flatMap(({ warnings }) => warnings), ...addonHints(objects)],
    checks: regions.flatMap(({ checks }) => checks),
  };
}

function entryOf({ construct, manifest, phase, external }: Found): Placed {
  const owner = marksOf(construct)?.owner;
  const component = owner && marksOf(owner.construct)?.component;
  // In a stack, a component's objects are not below it, so they do not inherit what is declared on it.
  const declared = owner && marksOf(owner.construct)?.external;
  const annotated = component ? undefined : annotatedPhase(manifest, () => locationOf(construct));
  return {
    construct,
    manifest,
    phase: annotated ?? phase ?? phaseOfKind(manifest),
    // An included manifest is in the chart of its kind's phase.
    byKind:
      !component && annotated === undefined && (phase === undefined || marksOf(construct)?.location !== undefined),
    tenant: component?.tenant,
    ours: component !== undefined,
    component,
    part: owner?.part,
    external:
      declared && !construct.node.scopes.includes(owner.construct) ? [...(external ?? []), ...declared] : external,
  };
}

const locationOf = (construct: IConstruct): Location => marksOf(construct)?.location ?? { path: construct.node.path };

function planObject({ construct, manifest, phase, component, part, tenant, external }: Placed): PlanObject {
  const location = locationOf(construct);
  const object = { manifest, phase, location, component: component?.id, part, tenant, external };
  return component && !Resource.isUntouched(construct as ApiObject) ? { ...object, edited: true } : object;
}

/** An add-on makes its Namespace only where neither the stack nor the user does. */
function withoutFallbacks(entries: Placed[]): Placed[] {
  const isFallback = ({ construct }: Placed): boolean => marksOf(construct)?.fallback === true;
  if (!entries.some(isFallback)) return entries;
  const keyOf = ({ manifest }: Placed): string => `${manifest.kind}/${manifest.metadata.name}`;
  const given = new Set(entries.filter((entry) => !isFallback(entry)).map(keyOf));
  return entries.filter((entry) => !isFallback(entry) || !given.has(keyOf(entry)));
}

function addonsFirst(entries: readonly Placed[], components: readonly PlanComponent[]): PlanObject[] {
  const { withAddonsFirst } = require('./addons') as typeof import('./addons');
  const constructs = new Map(
    entries.map((entry): [PlanObject, IConstruct] => {
      const { addon, hook } = marksOf(entry.construct) ?? {};
      return [{ ...planObject(entry), ...(addon && { addon }), ...(hook && { hook }) }, entry.construct];
    }),
  );
  const own = new Map(
    [...constructs].flatMap(([object, construct]) => (object.component ? [] : [[construct, object]])),
  );
  return withAddonsFirst([...constructs.keys()], components, (object) => {
    const construct = constructs.get(object) as IConstruct;
    const owner = marksOf(construct)?.owner?.construct;
    // Depending on a stack means its components, and those cannot come before an add-on.
    return (owner ? [construct, owner] : construct.node.scopes.filter((scope) => !marksOf(scope)?.stack))
      .flatMap(({ node }) => node.dependencies)
      .flatMap((target) => (marksOf(target)?.stack ? [] : target.node.findAll()))
      .flatMap((below) => own.get(below) ?? []);
  });
}

function orderSecretMakers(
  entries: readonly Placed[],
  components: readonly PlanComponent[],
  options?: Plan['options'],
): void {
  // With a chart for each phase, the templates place `extraObjects` by their kinds.
  const isInValues = ({ construct }: Placed): boolean =>
    options?.helm?.layout === 'phases' && /\/extraObjects\[\d+\]$/.test(locationOf(construct).path ?? '');
  const isMovable = (entry: Placed): boolean =>
    entry.byKind && !entry.tenant && phaseOfKind(entry.manifest) === Phase.POLICIES && !isInValues(entry);
  if (!entries.some((entry) => isMovable(entry) && isSecretMaker(entry.manifest))) return;
  (require('./secret-makers') as typeof import('./secret-makers')).bringSecretMakers(entries, components, isMovable);
}

/** cdk8s stamps a chart's namespace on cluster-scoped objects too, which would give one object two identities. */
function dropStrayNamespaces(entries: readonly Placed[]): void {
  const kindOf = (group: unknown, kind: unknown): string => `${String(group)}/${String(kind)}`;
  const defined = entries
    .filter(
      ({ manifest }) => manifest.kind === 'CustomResourceDefinition' && dig(manifest, 'spec', 'scope') === 'Cluster',
    )
    .map(({ manifest }) => kindOf(dig(manifest, 'spec', 'group'), dig(manifest, 'spec', 'names', 'kind')));
  const isGlobal = (manifest: Manifest): boolean =>
    isClusterScoped(manifest) ||
    (defined.length > 0 && defined.includes(kindOf(groupOf(manifest.apiVersion), manifest.kind)));
  for (const entry of entries) {
    if (entry.manifest.metadata.namespace === undefined || !isGlobal(entry.manifest)) continue;
    const { namespace: _, ...metadata } = entry.manifest.metadata;
    entry.manifest = { ...entry.manifest, metadata };
  }
}

/** A tenant's namespace comes in the last phase, so whatever the user puts in it must come with the tenant. */
function followTenants(entries: readonly Placed[], components: readonly PlanComponent[]): void {
  const tenants = new Map(
    components.filter(({ tenant }) => tenant).map(({ namespace, tenant }) => [namespace, tenant]),
  );
  const made = new Set(
    entries.filter(({ tenant, manifest }) => tenant && manifest.kind === 'Namespace').map(({ tenant }) => tenant),
  );
  for (const entry of entries) {
    const tenant = entry.ours ? undefined : tenants.get(entry.manifest.metadata.namespace ?? '');
    if (tenant && made.has(tenant)) Object.assign(entry, { tenant, phase: Phase.POLICIES });
  }
}
