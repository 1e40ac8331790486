/** Divides a stack, less its tenants, into charts. */
import type { ComponentTemplate } from '../../tree/definition';
import { dig, groupOf } from '../../core/manifest';
import { Phase, phaseName, PHASES, phaseSlug } from '../../core/phase';
import type { Plan, PlanObject } from '../../core/plan';
import { lineOf, nearestRelease, patchesOf } from '../../core/releases';
import * as v from '../../values';
import type { Exposure } from '../exposure';
import { bind, type Binding, fixOptions } from './bind';
import { openManifest, schemaWith } from './exposed';
import { bindExtraObjects, extraObjectsIn } from './extra-objects';
import type { Memo } from './memo';
import type { Chart, ChartObject, HelmRelease } from './model';
import { type Path, refsOf, RELEASE_NAMESPACE } from './template/tree';
import { EARLY_KINDS, followRelease, freeName, PULL_SECRET_TYPE, userObjects } from './user-objects';

const MAIN = 'kuadrant';
const INSTANCE = 'kuadrant-instance';

const ABOUT = {
  main: 'The CRDs, RBAC and operators of a Kuadrant stack.',
  instance: (kinds: readonly string[]) =>
    `The ${kinds.join(', ').replace(/, ([^,]*)$/, ' and $1') || 'custom'} resources of a Kuadrant stack, and your own objects.`,
  next: `Install the chart ${INSTANCE} next, in the same namespace and with the same values. It holds the custom resources, which Helm cannot install together with their CRDs.`,
  previous: `This chart needs the chart ${MAIN} to be installed first, in the same namespace and with the same values.`,
  kept: 'Unless crds.keep is false, uninstalling leaves the CRDs, and with them every policy.',
  apart: 'Its objects go to the namespace that its own `namespace` value names, wherever the release is kept.',
  phases: 'Install and upgrade the charts of the phases in the order of their numbers, with the same values.',
};

export function chartVersion(plan: Plan): string {
  return plan.options.helm?.chartVersion ?? plan.version;
}

/** @param objects the Plan's objects that are in no tenant's release. */
export function stackReleases(
  plan: Plan,
  templates: readonly ComponentTemplate[],
  objects: readonly PlanObject[],
  exposure: Exposure,
  memo: Memo,
): HelmRelease[] {
  const { namespace, options } = plan;
  // A chart of its own exists only for a component that the stack has.
  const included = templates.filter(
    ({ chart, component, perTenant }) => !perTenant && (!chart || component !== undefined),
  );
  const path = templates.find(({ perTenant }) => perTenant)?.perTenant?.path;
  const tenants = path && dig(options, ...path, 0) !== undefined ? path : undefined;
  const made = (id: string | undefined): PlanObject[] | undefined =>
    id === undefined ? undefined : objects.filter(({ component }) => component === id);
  const folders = new Set<string>();
  const valueOf = v.evaluator((path) => dig(options, ...path));
  const bindings = included.map((template) => {
    const { name, instance, component } = template;
    return bind(template, made(component), valueOf, memo, freeName(instance ? `${name}-${instance}` : name, folders));
  });
  bindings.push(keepRoles(included), keepLine(plan));
  const extra = extraObjectsIn(plan);
  bindings.push(bindExtraObjects(extra, namespace));
  const templated = new Set([...extra, ...included.flatMap(({ component }) => made(component) ?? [])]);
  bindings.push(bindRest(plan, new Set(objects.filter((object) => !templated.has(object))), exposure));
  if (bindings.some(({ covered }) => covered.some(([key]) => key === 'namespace'))) bindings.push(pin(namespace));
  const { objects: all, ...fixed } = fixOptions(
    bindings,
    {
      schema: schemaWith(plan, exposure),
      options,
      standIn: (key, ref) => (key === 'namespace' ? RELEASE_NAMESPACE : ref),
      release: 'namespace',
      onlyVersion: plan.options.release && nearestRelease(plan.version),
    },
    memo,
  );

  const values = { ...fixed.values, tenants };
  const releases: HelmRelease[] = [];
  const add = (
    share: Share & Partial<Chart>,
    release: Pick<HelmRelease, 'namespace' | 'needs' | 'wait' | 'crds'>,
  ): void => {
    const { name } = share;
    const install = `${name} ./${name} --namespace ${release.namespace} --create-namespace`;
    const chart = {
      values,
      install,
      version: chartVersion(plan),
      appVersion: plan.version,
      ...share,
    };
    releases.push({ name, chart, ...release });
  };
  for (const { chart: name, component: id } of included) {
    const component = plan.components.find((each) => each.id === id);
    if (!name || !component) continue;
    const own = all.filter(({ chart }) => chart === name).map(unlessReleaseNamespace);
    const about = { name, description: `${component.name}, with its CRDs.`, notes: [ABOUT.apart, ABOUT.kept] };
    const release = { namespace: component.namespace, needs: [], wait: true, crds: component.crds };
    add({ ...about, appVersion: component.version, objects: own }, release);
  }
  const apart = [...releases];
  const shared = eachCrdOnce(all.filter(({ chart }) => !chart)).map(unlessReleaseNamespace);
  const shares = options.helm?.layout === 'phases' ? byPhase(shared) : inTwo(shared, plan, included);
  for (const [index, share] of shares.entries()) {
    const usesCrdsOf = ({ crds = [] }: HelmRelease): boolean =>
      share.objects.some(({ apiVersion }) => crds.some((name) => groupOfCrd(name) === groupOf(apiVersion)));
    const needs = [...apart.filter(usesCrdsOf), ...(index > 0 ? releases.slice(-1) : [])];
    // Its pods may need what the user has in a later chart, such as Redis, and waiting for them would never end.
    const last = Math.max(...share.objects.map(({ phase }) => phase));
    const later = shares.slice(index + 1).flatMap((each) => each.objects);
    const wait = later.length > 0 && later.every(({ ours, phase }) => ours || phase > last);
    add({ ...share, followsRelease: true }, { namespace, needs, wait });
  }
  return releases;
}

const groupOfCrd = (name: string): string => name.replace(/^[^.]*\./, '');

/** Helm makes the namespace of a release, or finds it, before the chart could. */
function unlessReleaseNamespace(object: ChartObject): ChartObject {
  if (object.kind !== 'Namespace') return object;
  const name = dig(object.manifest, 'metadata', 'name') as v.Val<string>;
  return { ...object, when: v.and(object.when as v.Condition, v.not(v.eq(name, RELEASE_NAMESPACE))) };
}

/** The objects that no template stands for. An exposed value that is also in any other object has to be fixed. */
function bindRest(plan: Plan, rest: ReadonlySet<PlanObject>, exposure: Exposure): Binding {
  const isStacks = ({ manifest }: PlanObject): boolean =>
    manifest.kind === 'Namespace' &&
    manifest.metadata.name === plan.namespace &&
    // The resources stay in that one, wherever the release goes.
    plan.options.resourceNamespace !== plan.namespace;
  const own = [...rest].filter((object) => !isStacks(object));
  const open = (object: PlanObject): unknown => followRelease(openManifest(plan, exposure, object), plan.namespace);
  const elsewhere = plan.objects.filter((object) => !rest.has(object));
  return {
    objects: userObjects(own, plan.namespace, open),
    rules: exposure.rules,
    bound: refsOf(own.map(({ location }) => exposure.manifests.get(location.path as string))),
    fixed: refsOf(elsewhere.map(({ location }) => exposure.manifests.get(location.path as string))),
    covered: [],
  };
}

type Share = Pick<Chart, 'name' | 'description' | 'objects' | 'notes' | 'ordered' | 'extraShare'>;

/** A patch has written the stack's namespace into an object. */
function pin(namespace: string): Binding {
  const condition = v.not(v.eq(RELEASE_NAMESPACE, namespace));
  const message = `a patch in the app ties this chart to the namespace ${namespace}`;
  const remedy = 'Install it there, or change the namespace of the stack and run `umbrella synth --format helm` again.';
  const rules = [{ severity: 'error' as const, condition, path: ['namespace'], message, remedy }];
  return { objects: [], bound: [], fixed: [], covered: [], rules };
}

/** Another line has other objects, which the chart does not hold. */
function keepLine({ version, options }: Plan): Binding {
  const [given, patches] = [new v.Expr<string>('ref', ['version']), patchesOf(version)];
  const condition = v.not(v.includes(patches, v.orElse(given, patches.at(-1) as string)));
  const message = `this chart is made for Kuadrant ${lineOf(version)}, and takes only ${patches.join(', ')}`;
  const remedy = `Set the ${options.release ? 'release' : 'version'} in the stack, and run \`umbrella synth --format helm\` again.`;
  const rules = [{ severity: 'error' as const, condition, path: ['version'], message, remedy }];
  return { objects: [], bound: [], fixed: [], covered: [], rules };
}

/** The first instance of a component brings its CRDs and operator. Which one that is was settled at synthesis. */
function keepRoles(templates: readonly ComponentTemplate[]): Binding {
  const rules = templates.flatMap(({ name, instance, component, enabled }) => {
    const other = !instance && templates.find((each) => each.instance && each.name === name);
    if (!other) return [];
    const [state, condition] = component ? ['off', v.not(enabled)] : ['on', enabled];
    const path = refsOf(enabled)[0] as Path;
    const message = `can be switched ${state} only at synthesis, since the app has its own ${name}, ${other.component}`;
    const remedy = 'Set it in the stack, and run `umbrella synth --format helm` again.';
    return [{ severity: 'error' as const, condition, path, message, remedy }];
  });
  return { objects: [], bound: [], fixed: [], covered: [], rules };
}

/** Several instances of a component may each be able to bring a CRD. The first that does is the only one. */
function eachCrdOnce(objects: readonly ChartObject[]): ChartObject[] {
  const brought = new Map<unknown, v.Condition>();
  return objects.flatMap((object) => {
    if (object.kind !== 'CustomResourceDefinition' || !object.ours) return [object];
    const name = dig(object.manifest, 'metadata', 'name');
    const [earlier, own] = [brought.get(name), object.when as v.Condition];
    brought.set(name, earlier ? v.or(earlier, own) : own);
    if (!earlier) return [object];
    const when = v.and(own, v.not(earlier));
    return v.isNever(when) ? [] : [{ ...object, when }];
  });
}

function inTwo(objects: readonly ChartObject[], plan: Plan, templates: readonly ComponentTemplate[]): Share[] {
  const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  const defined = new Set(
    crds.map(({ manifest }) => `${dig(manifest, 'spec', 'group')}/${dig(manifest, 'spec', 'names', 'kind')}`),
  );
  const groups = new Set(plan.components.flatMap(({ crds = [] }) => crds.map(groupOfCrd)));
  const isCustom = ({ apiVersion, kind }: ChartObject): boolean =>
    defined.has(`${groupOf(apiVersion)}/${kind}`) || groups.has(groupOf(apiVersion));
  const first = (object: ChartObject): boolean => !isCustom(object) && (object.ours || neededEarly(object));
  return [
    {
      name: MAIN,
      description: ABOUT.main,
      objects: objects.filter(first),
      extraShare: { early: true },
      notes: [ABOUT.next, ABOUT.kept],
    },
    {
      name: INSTANCE,
      ordered: true,
      description: ABOUT.instance(templates.flatMap(({ helm }) => helm?.resourceKind ?? [])),
      objects: objects.filter((each) => !first(each)),
      extraShare: { early: false },
      notes: [ABOUT.previous, ...templates.flatMap(({ helm }) => helm?.note ?? [])],
    },
  ];
}

function neededEarly({ kind, manifest }: ChartObject): boolean {
  const pulls = kind === 'Secret' && String(dig(manifest, 'type')).startsWith(PULL_SECRET_TYPE);
  return pulls || EARLY_KINDS.includes(kind);
}

function byPhase(objects: readonly ChartObject[]): Share[] {
  // The last is always there, so that an entry of extraObjects never has to change releases.
  const used = PHASES.filter((phase) => phase === Phase.POLICIES || objects.some((object) => object.phase === phase));
  return used.map((phase, index) => ({
    name: `${MAIN}-${phaseSlug(phase)}`,
    description: `The phase ${phaseName(phase)} of a Kuadrant stack.`,
    objects: objects.filter((object) => object.phase === phase),
    extraShare: { phases: PHASES.filter((each) => each <= phase && each > (used[index - 1] ?? -1)) },
    notes: [ABOUT.phases, ...(phase === Phase.CRDS ? [ABOUT.kept] : [])],
  }));
}
