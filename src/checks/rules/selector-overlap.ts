import type { Subject } from '../../core/check';
import type { PlanObject } from '../../core/plan';
import { exemption } from '../exemptions';
import { append, mention, namespaceOf, once, records, specOf, text } from '../lib/fields';
import { PORT_NAMING, selections } from '../lib/selections';
import { formatSelector, type Selector } from '../../core/selector';
import { podIndex, type Pods, portNamesOf } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

const ID = 'selector-overlap';
const MOST_NAMED = 5;

function describe({ subject, workload, operand }: Pods): string {
  if (!subject) return workload;
  return operand ? `${workload}, made from ${mention(subject)}` : mention(subject, workload);
}

/** The one workload that has any of the ports of a Service or PodMonitor, if that asks for them all by name. */
function onlyReceiver(subject: Subject, workloads: readonly Pods[]): Pods | undefined {
  const [list, key] = PORT_NAMING.get(subject.manifest.kind) ?? [];
  // The name of a headless Service resolves to every pod, whatever its ports.
  if (!list || !key || specOf(subject).clusterIP === 'None') return undefined;
  const names: unknown[] = records(specOf(subject)[list]).map((entry) => text(entry[key]));
  if (!names.every(Boolean)) return undefined;
  const receivers = workloads.filter(({ spec }) => !spec || portNamesOf(spec).some((name) => names.includes(name)));
  return receivers.length === 1 ? receivers[0] : undefined;
}

/** Its authors may well mean it, and its user cannot change it. */
function isWithinAddon(subject: Subject, workloads: readonly Pods[]): boolean {
  const { component, addon } = subject as PlanObject;
  return Boolean(component && addon) && workloads.every((pods) => pods.subject?.component === component);
}

export const selectorOverlap: BuiltInCheck = {
  id: ID,
  severity: 'error',
  severityNote:
    'A warning where the overlap depends on the namespace that an object with none is applied to, and where a ' +
    'Service or PodMonitor names ports that only one of the workloads has. Also a warning within one add-on.',
  summary: 'A Service, workload, disruption budget or monitor selects the pods of a second workload in one namespace.',
  reason:
    'Traffic, webhook calls and `kubectl logs` reach the wrong pod, and budgets and autoscalers count pods that are ' +
    'not theirs. A Deployment, its ReplicaSets and their pods count as one workload.',
  remedy:
    'Select on a label that only one workload has. If the selector is shared on purpose, as with a canary, exempt ' +
    'this object or the second workload.',
  run(input, report) {
    // Many selectors can share one long answer, which is then read once.
    const workloadsByNamespace = once((all: readonly Pods[]) => {
      const workloads = new Map<string, Pods>();
      for (const pods of all) if (!workloads.has(pods.workload)) workloads.set(pods.workload, pods);
      const namespaces = new Map<string, Pods[]>();
      for (const pods of workloads.values()) {
        if (!pods.subject || !exemption(pods.subject, ID, input.plan)) append(namespaces, pods.namespace, pods);
      }
      return [...namespaces.values()].sort((a, b) => b.length - a.length)[0] ?? [];
    });

    // Charts often leave the namespace out of some objects, which then land beside the others.
    const index = podIndex(input);
    const namespaces = new Set(index.all.map(({ namespace }) => namespace));
    const [only, ...others] = [...namespaces].filter(Boolean);
    const beside = once((named: readonly Pods[]) =>
      once((bare: readonly Pods[]) => [...workloadsByNamespace(named), ...workloadsByNamespace(bare)]),
    );
    const ifTogether = (selector: Selector, namespace: string): readonly Pods[] => {
      const home = namespace || (others.length === 0 ? only : undefined);
      if (!home || (namespace && !namespaces.has(''))) return [];
      return beside(index.select(selector, home))(index.select(selector, ''));
    };

    for (const { subject, field, selector, pods, services, own, shared } of selections(input)) {
      if (shared) continue;
      const certain = pods.length > 1 && workloadsByNamespace(pods).length > 1;
      if (!certain && (services || subject.manifest.kind === 'PodMonitor')) continue;
      const workloads = certain
        ? workloadsByNamespace(pods)
        : ifTogether(selector, own?.namespace ?? namespaceOf(subject));
      if (workloads.length < 2) continue;
      const named = workloads.slice(0, MOST_NAMED + 1).filter(({ workload }) => workload !== own?.workload);
      const more = workloads.length - (own ? 1 : 0) - MOST_NAMED;
      const list = named.slice(0, MOST_NAMED).map(describe).join(' and ') + (more > 0 ? ` and ${more} more` : '');
      const written = formatSelector(selector) || 'the empty selector';
      const receiver = certain && !services && onlyReceiver(subject, workloads);
      report(subject, {
        field,
        severity: certain && !receiver && !isWithinAddon(subject, workloads) ? 'error' : 'warning',
        message:
          (own
            ? `${written} also selects the pods of ${list}`
            : `${written} reaches ${workloads.length} workloads: ${list}`) +
          (certain ? '' : ', if they are applied to one namespace') +
          (receiver ? `. Only ${receiver.workload} has the ports that it names` : ''),
      });
    }
  },
};
