import type { FieldPath, Subject } from '../../core/check';
import { dig, type GroupKind } from '../../core/manifest';
import type { Inventory } from '../inventory';
import { fields, items, labelsOf, namespaceOf, once, specOf } from './fields';
import { BUDGET, monitoring, NETWORK_POLICY, SERVICE } from './kinds';
import { type Labelled, LabelIndex } from './label-index';
import { labelSelector, mapSelector, type Selector } from '../../core/selector';
import {
  hasMapSelector,
  operandPods,
  podIndex,
  type Pods,
  selectorField,
  writtenPods,
  type WrittenPods,
} from './workloads';

/** A selector in the input, and what it reaches. */
export interface Selection {
  readonly subject: Subject;
  readonly field: FieldPath;
  readonly selector: Selector;
  readonly pods: readonly Pods[];
  /** Set where it selects Services and not pods. */
  readonly services?: readonly Backed[];
  /** Set on a workload's selector: its own pods. */
  readonly own?: WrittenPods;
  /** Whether the kind is meant to span workloads. */
  readonly shared?: boolean;
}

/** A Service and the pods behind it. */
export interface Backed extends Labelled {
  /** Absent on one that an operator makes. */
  readonly service?: Subject;
  readonly pods: readonly Pods[];
}

/** By kind: the list in its spec whose entries name a port, and the key that holds the name. */
export const PORT_NAMING = new Map<string, readonly [string, string]>([
  ['Service', ['ports', 'targetPort']],
  ['ServiceMonitor', ['endpoints', 'port']],
  ['PodMonitor', ['podMetricsEndpoints', 'port']],
]);

const SELECTOR = ['spec', 'selector'];

/** The Services that select pods. */
export const serviceSelections = once((input: Inventory): ReadonlyMap<Subject, Selection> => {
  const selections = new Map<Subject, Selection>();
  for (const subject of input.ofKind(SERVICE)) {
    const spec = specOf(subject);
    const selector = mapSelector(spec.selector);
    if (selector.length === 0 || spec.type === 'ExternalName') continue;
    const pods = podIndex(input).select(selector, namespaceOf(subject));
    selections.set(subject, { subject, field: SELECTOR, selector, pods });
  }
  return selections;
});

export const serviceIndex = once(
  (input: Inventory) =>
    new LabelIndex<Backed>([
      ...input.ofKind(SERVICE).map((subject) => ({
        service: subject,
        namespace: namespaceOf(subject),
        labels: labelsOf(subject.manifest),
        pods: serviceSelections(input).get(subject)?.pods ?? [],
      })),
      ...operandPods(input).flatMap((pods) =>
        (pods.operand?.services ?? []).map(({ labels = pods.labels }) => ({ ...pods, labels, pods: [pods] })),
      ),
    ]),
);

const podsBehind = once((services: readonly Backed[]) => [...new Set(services.map(({ pods }) => pods))].flat());

/** What a monitor selects in the namespaces that it names. */
function monitored<T extends Labelled>(index: LabelIndex<T>, monitor: Subject, selector: Selector): readonly T[] {
  const { any, matchNames } = fields(specOf(monitor).namespaceSelector);
  if (any === true) return index.select(selector);
  const namespaces = [...new Set(items(matchNames).map(String))];
  if (namespaces.length > 1) return namespaces.flatMap((namespace) => index.select(selector, namespace));
  return index.select(selector, namespaces[0] ?? namespaceOf(monitor));
}

/** Every selector of a Service, workload, disruption budget, network policy or monitor. */
export const selections = once((input: Inventory): readonly Selection[] => {
  const all = [...serviceSelections(input).values()];
  const index = podIndex(input);
  for (const own of writtenPods(input)) {
    const { subject, namespace, derived } = own;
    const field = selectorField(own);
    const written = dig(subject.manifest, ...field);
    if (derived || written == null) continue;
    const selector = hasMapSelector(own) ? mapSelector(written) : labelSelector(written);
    // An empty map stands for the template's labels.
    if (selector?.length === 0 && hasMapSelector(own)) continue;
    if (selector) all.push({ subject, field, selector, own, pods: index.select(selector, namespace) });
  }
  const each = (kind: GroupKind, key: string, reach: (subject: Subject, selector: Selector) => Reach): void => {
    for (const subject of input.ofKind(kind)) {
      const selector = labelSelector(specOf(subject)[key]);
      if (selector) all.push({ subject, field: ['spec', key], selector, ...reach(subject, selector) });
    }
  };
  each(BUDGET, 'selector', (subject, selector) => ({ pods: index.select(selector, namespaceOf(subject)) }));
  each(NETWORK_POLICY, 'podSelector', (subject, selector) => ({
    pods: index.select(selector, namespaceOf(subject)),
    shared: true,
  }));
  each(monitoring('PodMonitor'), 'selector', (subject, selector) => ({ pods: monitored(index, subject, selector) }));
  each(monitoring('ServiceMonitor'), 'selector', (subject, selector) => {
    const services = monitored(serviceIndex(input), subject, selector);
    return { services, pods: podsBehind(services) };
  });
  return all;
});

type Reach = Pick<Selection, 'pods' | 'services' | 'shared'>;
