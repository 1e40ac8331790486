/** Divides a stack, less its tenants, into charts. */
import type { ComponentTemplate } from '../../core/definition';
import { dig, groupOf } from '../../core/manifest';
import { Phase, phaseName, PHASES, phaseSlug } from '../../core/phase';
import type { Plan, PlanObject } from '../../core/plan';
import * as v from '../../core/values';
import { stackSchema } from '../../options/schema';
import { bind, type Binding, settle } from './bind';
import type { Chart, ChartObject, Release } from './model';
import { RELEASE_NAMESPACE } from './template/tree';
import { userObjects } from './user-objects';

const MAIN = 'kuadrant';
const INSTANCE = 'kuadrant-instance';

const ABOUT = {
  main: 'The CRDs, RBAC and operators of a Kuadrant stack.',
  instance: 'The Kuadrant, Authorino and Limitador resources of a Kuadrant stack, and your own objects.',
  next: `Install the chart ${INSTANCE} next, in the same namespace and with the same values. It holds the custom resources, which Helm cannot install together with their CRDs.`,
  previous: `This chart needs the chart ${MAIN} to be installed first, in the same namespace and with the same values.`,
  kept: 'Unless crds.keep is false, uninstalling leaves the CRDs, and with them every policy.',
  phases: 'Install and upgrade the charts of the phases in the order of their numbers, with the same values.',
};

export function chartVersion(plan: Plan): string {
  return (dig(plan.options, 'helm', 'chartVersion') as string | undefined) ?? plan.version;
}

/** @param objects the Plan's objects that are in no tenant's release, by the id of their component. */
export function stackReleases(
  plan: Plan,
  templates: readonly ComponentTemplate[],
  objects: ReadonlyMap<string | undefined, readonly PlanObject[]>,
): Release[] {
  // A chart of its own exists only for a component that the stack has.
  const included = templates.filter(({ chart, component }) => !chart || component !== undefined);
  const templated = new Set(included.map(({ component }) => component).filter((id) => id !== undefined));
  const rest = plan.objects.filter(
    ({ component, manifest }) =>
      objects.has(component) &&
      !templated.has(component as string) &&
      !(manifest.kind === 'Namespace' && manifest.metadata.name === plan.namespace),
  );
  const bindings: Binding[] = [
    ...included.map((each) =>
      bind(each, each.component ? (objects.get(each.component) ?? []) : undefined, plan.options),
    ),
    { objects: userObjects(rest, plan.namespace, () => undefined), rules: [], bound: [], fixed: [] },
  ];
  const pinned = bindings.some(({ fixed }) => fixed.some(([key]) => key === 'namespace'));
  const { objects: all, values } = settle([...bindings, ...(pinned ? [pin(plan.namespace)] : [])], {
    schema: stackSchema,
    options: plan.options,
    standIn: (key, ref) => (key === 'namespace' ? RELEASE_NAMESPACE : ref),
    release: 'namespace',
  });

  const base = { values, version: chartVersion(plan), appVersion: plan.version, namespace: plan.namespace };
  const shared = all.filter(({ chart }) => !chart);
  const charts = dig(plan.options, 'helm', 'layout') === 'phases' ? byPhase(shared) : inTwo(shared, plan);
  const releases: Release[] = [];
  for (const [index, { name, ...chart }] of charts.entries()) {
    const wait = index < charts.length - 1;
    releases.push({
      name,
      chart: { ...base, name, ...chart },
      namespace: plan.namespace,
      needs: releases.slice(-1),
      wait,
    });
  }
  const apart = included.flatMap(({ chart: name, component }): Release[] => {
    const found = plan.components.find(({ id }) => id === component);
    if (!name || !found) return [];
    const own = all.filter(({ chart }) => chart === name);
    const about = { name, description: `${found.name}, with its CRDs.`, notes: [ABOUT.kept] };
    const chart = { ...base, ...about, appVersion: found.version, objects: own };
    return [{ name, chart, namespace: plan.namespace, needs: [], wait: true }];
  });
  return [...apart, ...releases];
}

type Share = Pick<Chart, 'name' | 'description' | 'objects' | 'notes'>;

/** A patch has written the stack's namespace into an object. */
function pin(namespace: string): Binding {
  const condition = v.not(v.eq(RELEASE_NAMESPACE, namespace));
  const message = `a patch in the app ties this chart to the namespace ${namespace}`;
  const remedy = 'Install it there, or change the namespace of the stack and run `umbrella synth --format helm` again.';
  const rules = [{ severity: 'error' as const, condition, path: ['namespace'], message, remedy }];
  return { objects: [], bound: [], fixed: [], rules };
}

function inTwo(objects: readonly ChartObject[], plan: Plan): Share[] {
  const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  const defined = new Set(
    crds.map(({ manifest }) => `${dig(manifest, 'spec', 'group')}/${dig(manifest, 'spec', 'names', 'kind')}`),
  );
  const groups = new Set(plan.components.flatMap(({ crds = [] }) => crds.map((name) => name.replace(/^[^.]*\./, ''))));
  const isCustom = ({ apiVersion, kind }: ChartObject): boolean =>
    defined.has(`${groupOf(apiVersion)}/${kind}`) || groups.has(groupOf(apiVersion));
  const first = (object: ChartObject): boolean => !isCustom(object) && (object.ours || neededEarly(object));
  return [
    { name: MAIN, description: ABOUT.main, objects: objects.filter(first), notes: [ABOUT.next, ABOUT.kept] },
    {
      name: INSTANCE,
      description: ABOUT.instance,
      objects: objects.filter((each) => !first(each)),
      notes: [ABOUT.previous],
    },
  ];
}

/** Of the user's objects: what the second chart cannot be installed without, and what operators' pods may wait for. */
function neededEarly({ kind, manifest }: ChartObject): boolean {
  const pulls = kind === 'Secret' && String(dig(manifest, 'type')).startsWith('kubernetes.io/docker');
  return pulls || ['CustomResourceDefinition', 'Namespace', 'PriorityClass'].includes(kind);
}

function byPhase(objects: readonly ChartObject[]): Share[] {
  return PHASES.map((phase) => ({
    name: `${MAIN}-${phaseSlug(phase)}`,
    description: `The phase ${phaseName(phase)} of a Kuadrant stack.`,
    objects: objects.filter((object) => object.phase === phase),
    notes: [ABOUT.phases, ...(phase === Phase.CRDS ? [ABOUT.kept] : [])],
  })).filter((chart) => chart.objects.length > 0);
}
