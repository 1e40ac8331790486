import { PROMETHEUS_API } from '../../core/kinds';
import type { StackOptions, WorkloadOptions } from '../../../imports/options';
import type { Phase } from '../../core/phase';
import type { Part } from '../../tree/definition';
import * as v from '../../values';
import { selectorLabels } from '../../values/labels';
import type { Settings } from '../../values/settings';
import { kuadrantEnabled } from './context';
import type { Objects } from './objects';

type Stack = Settings<StackOptions>;
type Options = Settings<Pick<WorkloadOptions, 'serviceMonitor'>>;

/** Where a program's metrics are. */
export interface Monitor {
  readonly name: v.Val<string>;
  readonly phase: Phase;
  /** A PodMonitor is for pods that have no Service which a monitor could select. @default ServiceMonitor */
  readonly kind?: 'ServiceMonitor' | 'PodMonitor';
  /** @default the program's name and instance */
  readonly selector?: v.Val<object>;
  /** Each has the path `/metrics`, unless it gives another. */
  readonly endpoints: readonly object[];
  /** Whether the monitors that kuadrant-operator makes, when it is told to, reach this program. */
  readonly knownToKuadrant: boolean;
}

export function monitoringEnabled(stack: Stack): v.Val<boolean> {
  return v.orElse(stack.section('monitoring').value('enabled'), false);
}

/** Whether kuadrant-operator makes monitors of its own. */
export function kuadrantMonitors(stack: Stack): v.Val<boolean> {
  const operator = stack.section('kuadrantOperator');
  const asked = v.eq(v.get(operator.value('observability'), 'enable'), true);
  const resource = v.orElse(operator.section('resource').value('enabled'), true);
  return v.named('kuadrant.monitors', v.and(kuadrantEnabled(stack), resource, asked));
}

export function monitorPart(id: string, objects: Objects, options: Options, stack: Stack, monitor: Monitor): Part {
  const { name, phase, kind = 'ServiceMonitor', selector = selectorLabels(objects.identity) } = monitor;
  const [own, shared] = [options.section('serviceMonitor'), stack.section('monitoring')];
  const scraped = monitor.knownToKuadrant && kuadrantMonitors(stack);
  own.warn(
    v.and(monitoringEnabled(stack), scraped, own.value('enabled')),
    'enabled',
    'adds a second monitor to the one that Kuadrant makes, so the metrics may be scraped twice',
    "Remove it, unless your Prometheus does not select Kuadrant's monitors.",
  );
  const timing = {
    interval: v.orElse(own.value('interval'), shared.value('interval')),
    scrapeTimeout: own.value('scrapeTimeout'),
  };
  const endpoints = monitor.endpoints.map((endpoint) => ({ path: '/metrics', ...endpoint, ...timing }));
  return objects.part(id, phase, {
    apiVersion: PROMETHEUS_API,
    kind,
    name,
    labels: v.merge(shared.value('labels'), own.value('labels')),
    spec: {
      selector: { matchLabels: selector },
      [kind === 'PodMonitor' ? 'podMetricsEndpoints' : 'endpoints']: endpoints,
    },
    when: v.orElse(own.value('enabled'), v.and(monitoringEnabled(stack), v.not(scraped))),
  });
}
