import { Inventory } from '../../checks/inventory';
import { type Selection, selections } from '../../checks/lib/selections';
import { operandPods, type Pods } from '../../checks/lib/workloads';
import type { Subject } from '../../core/check';
import { count } from '../../core/count';
import { groupOf } from '../../core/manifest';
import { Phase, phaseSlug } from '../../core/phase';
import type { Plan, PlanObject } from '../../core/plan';
import { formatSelector } from '../../core/selector';
import { stagesOf } from '../../core/stages';
import { referencesByVerb } from '../gitops/references';

export interface GraphNode {
  readonly id: string;
  readonly lines: readonly string[];
  /** What it is one of, where many such can be counted together. */
  readonly kind?: string;
  /** Set on what the output does not hold: a workload that an operator makes, or a target made elsewhere. */
  readonly dashed?: boolean;
}

/** A cluster, a phase or an add-on, or a component or a step within one of those. */
export interface GraphBox {
  readonly id: string;
  readonly title: string;
  readonly boxes: GraphBox[];
  readonly nodes: GraphNode[];
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  readonly label: string;
}

/** What makes two edges the same. */
export const edgeKey = ({ from, to, label }: GraphEdge): string => `${from} ${to} ${label}`;

/** One stack's picture. */
export interface Graph {
  readonly stack: GraphBox;
  readonly edges: readonly GraphEdge[];
}

export const everyNode = ({ boxes, nodes }: GraphBox): GraphNode[] => [...boxes.flatMap(everyNode), ...nodes];

/** Tenants are alike, and no picture holds thousands. */
const TENANTS_SHOWN = 3;

/** A selector that reaches more has one arrow, to a count. Otherwise a namespace's policies would join every pair. */
const MOST_SELECTED = 10;

/** Kinds that are counted and not drawn. */
const COUNTED: Readonly<Record<string, string>> = {
  CustomResourceDefinition: 'CRD',
  ...Object.fromEntries(
    ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding', 'ServiceAccount'].map((kind) => [kind, 'RBAC object']),
  ),
  ...Object.fromEntries(['ConfigMap', 'Secret', 'ResourceQuota', 'LimitRange'].map((kind) => [kind, kind])),
};

/** Ids come from names, so that a new object changes only its own lines. */
function idMaker(prefix: string): (parts: readonly (string | undefined)[], group?: string) => string {
  const ids = new Map<string, string>();
  const taken = new Set<string>();
  return (parts, group = '') => {
    const name = parts.filter(Boolean).join('/');
    const key = `${group} ${name}`;
    let id = ids.get(key);
    if (id === undefined) {
      id = prefix + name.replace(/[^A-Za-z0-9]/g, '_');
      while (taken.has(id)) id += '_';
      ids.set(key, id);
      taken.add(id);
    }
    return id;
  };
}

/** The node that stands for all that a wide selector reaches. Equal selectors in the same namespaces share one. */
function podsNode({ selector, pods, services }: Selection, idOf: ReturnType<typeof idMaker>): GraphNode {
  const namespaces = [...new Set(pods.map(({ namespace }) => namespace))].sort();
  const where = namespaces.length > 1 ? count(namespaces.length, 'namespace') : namespaces[0];
  const amount = count(new Set(pods.map(({ workload }) => workload)).size, 'workload');
  const which = `${services ? 'Services with ' : ''}${formatSelector(selector) || 'any labels'}`;
  return {
    id: idOf(['pods', where, which], namespaces.join()),
    kind: 'Groups of pods',
    lines: [`Pods of ${amount}${where ? ` in ${where}` : ''}`, which],
  };
}

/**
 * @param prefix starts every id, to keep the stacks of a fleet apart.
 * @param allTenants otherwise the first few are drawn, and the rest counted.
 */
export function buildGraph(plan: Plan, prefix = '', allTenants = false): Graph {
  const tenants = [...new Set(plan.objects.flatMap(({ tenant }) => tenant ?? []))];
  const shown = new Set(allTenants ? tenants : tenants.slice(0, TENANTS_SHOWN));
  const objects = plan.objects.filter(({ tenant }) => tenant === undefined || shown.has(tenant));
  const input = new Inventory(objects, { plan });
  const names = new Map(plan.components.map(({ id, name }) => [id, name]));
  const idOf = idMaker(prefix);
  const objectId = (group: string, kind: string, namespace: string | undefined, name: string) =>
    idOf([kind, namespace, name], group);
  const nodeId = ({ manifest: { apiVersion, kind, metadata } }: Subject) =>
    objectId(groupOf(apiVersion), kind, metadata.namespace, metadata.name);
  const node = (
    id: string,
    kind: string,
    namespace: string | undefined,
    name: string,
    dashed?: boolean,
  ): GraphNode => ({
    id,
    kind,
    lines: [kind, namespace && namespace !== plan.namespace && !shown.has(namespace) ? `${namespace}/${name}` : name],
    dashed,
  });

  const stack: GraphBox = { id: idOf(['stack']), title: plan.name, boxes: [], nodes: [] };
  const boxes = new Map<string, GraphBox>();
  const child = (parent: GraphBox, id: string, title: string): GraphBox => {
    const key = `${parent.id} ${id}`;
    let box = boxes.get(key);
    if (!box) {
      boxes.set(key, (box = { id, title, boxes: [], nodes: [] }));
      parent.boxes.push(box);
    }
    return box;
  };
  const phaseBox = (phase: Phase) => child(stack, idOf(['phase', phaseSlug(phase)]), phaseSlug(phase));
  const addonBox = (name: string) => child(stack, idOf(['addon', name]), `add-on ${name}`);
  for (const { phase, addon } of stagesOf(plan.objects)) {
    if (addon) addonBox(addon.name);
    else phaseBox(phase);
  }
  const boxOf = ({ manifest, phase, component, tenant, addon }: PlanObject) => {
    if (addon) return child(addonBox(addon.name), idOf(['in', addon.name, addon.step]), addon.step);
    if (manifest.kind === 'Namespace' && !tenant) return phaseBox(phase);
    const title = tenant ? `tenant ${tenant}` : ((component && names.get(component)) ?? 'your objects');
    return child(phaseBox(phase), idOf(['in', phaseSlug(phase), title]), title);
  };

  const edges = new Map<string, GraphEdge>();
  const link = (from: string, to: string, label: string) =>
    edges.set(edgeKey({ from, to, label }), { from, to, label });
  const outside = new Map<string, GraphNode>();
  const madeId = ({ namespace, name }: { namespace: string; name: string }) =>
    objectId('apps', 'Deployment', namespace, name);

  // Many selectors can share one long answer, which is then read once.
  const groups = new Map<readonly Pods[], GraphNode>();
  for (const selection of selections(input)) {
    const { subject, pods, own } = selection;
    if (pods.length > MOST_SELECTED) {
      const group = groups.get(pods) ?? podsNode(selection, idOf);
      groups.set(pods, group);
      outside.set(group.id, group);
      link(nodeId(subject), group.id, 'selects');
      continue;
    }
    for (const selected of pods.filter((other) => other !== own)) {
      const to = selected.operand ? madeId(selected.operand) : selected.subject && nodeId(selected.subject);
      if (to) link(nodeId(subject), to, 'selects');
    }
  }
  for (const [verb, references] of Object.entries(referencesByVerb(input))) {
    for (const { from, namespace, name, ...kind } of references) {
      const target = input.find(kind, namespace, name);
      const to = target ? nodeId(target) : objectId(kind.group, kind.kind, namespace, name);
      if (!target) outside.set(to, node(to, kind.kind, namespace, name, true));
      link(nodeId(from), to, verb);
    }
  }

  const counts = new Map<GraphBox, Map<string, number>>();
  for (const object of objects) {
    const { kind, metadata } = object.manifest;
    const box = boxOf(object);
    const noun = Object.hasOwn(COUNTED, kind) ? COUNTED[kind] : undefined;
    if (noun)
      counts.set(box, (counts.get(box) ?? new Map<string, number>()).set(noun, (counts.get(box)?.get(noun) ?? 0) + 1));
    else box.nodes.push(node(nodeId(object), kind, metadata.namespace, metadata.name));
  }
  for (const [box, nouns] of counts) {
    box.nodes.push({ id: `${box.id}_rest`, lines: [...nouns].map(([noun, amount]) => count(amount, noun)) });
  }
  for (const { subject, operand } of operandPods(input)) {
    if (!subject || !operand) continue;
    outside.delete(madeId(operand));
    boxOf(subject as PlanObject).nodes.push(node(madeId(operand), 'Deployment', operand.namespace, operand.name, true));
    link(nodeId(subject), madeId(operand), 'becomes');
  }
  if (tenants.length > shown.size) {
    phaseBox(Phase.POLICIES).nodes.push({
      id: idOf(['more_tenants']),
      lines: [count(tenants.length - shown.size, 'more tenant')],
    });
  }
  stack.nodes.push(...outside.values());
  return { stack, edges: [...edges.values()] };
}
