import type { Subject } from '../../core/check';
import { externalsOf } from '../lib/external';
import { namespaceOf, specOf } from '../lib/fields';
import { GATEWAY } from '../lib/kinds';
import { selections, serviceIndex } from '../lib/selections';
import { formatSelector, matches } from '../../core/selector';
import { podIndex } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

/** Gateway controllers put these on the pods that they make for a Gateway, which no manifest shows. */
const GATEWAY_LABELS = /^(gateway\.networking\.k8s\.io|istio\.io)\/gateway-name$|^gateway\.envoyproxy\.io\/owning-/;
/** Workloads' controllers add these to the labels of the template. */
const ADDED_LABELS =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(batch\.kubernetes\.io\/)?job-(name|completion-index)|(rollouts-)?pod-template-hash|controller-revision-hash)$/;
const SELECTABLE = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'Pod', 'Service']);

const isMonitor = ({ manifest }: Subject): boolean => manifest.kind.endsWith('Monitor');

export const selectorMatchesNone: BuiltInCheck = {
  id: 'selector-matches-none',
  severity: 'error',
  severityNote:
    'A warning where the pods may lie outside the input: under `umbrella check`, in a namespace where the stack has no ' +
    'pods, on a network policy, and on a monitor that has a `namespaceSelector` or is beside a Gateway. A workload that does not select its own template is always an error.',
  summary: 'A Service, workload, disruption budget, network policy or monitor selects nothing.',
  reason: 'The cluster accepts it, and it then serves, protects or scrapes no pod.',
  remedy: 'Correct the labels or the namespace. If the pods are made elsewhere, exempt this object and say so.',
  run(input, report) {
    for (const { subject, field, selector, pods, services, own, shared } of selections(input)) {
      if (own) {
        if (selector.length > 0 && matches(selector, own.labels)) continue;
        report(subject, {
          field,
          incomplete: true,
          message: selector.length ? `${formatSelector(selector)} does not match its own pod template` : 'is empty',
          remedy: 'Select on labels of spec.template.metadata.labels, under matchLabels where the kind has it.',
        });
        continue;
      }
      if ((services ?? pods).length > 0 || selector.length === 0) continue;
      if (selector.some(({ key }) => GATEWAY_LABELS.test(key))) continue;
      if (externalsOf(subject).some(({ kind }) => SELECTABLE.has(kind))) continue;

      // An object with no namespace may land in the other's, so the match is open.
      const namespace = namespaceOf(subject);
      const elsewhere = services === undefined ? podIndex(input).select(selector) : [];
      if (elsewhere.length > 0 && (!namespace || podIndex(input).select(selector, '').length > 0)) continue;
      if (services && serviceIndex(input).select(selector, '').length > 0) continue;
      if (services && !namespace && !specOf(subject).namespaceSelector && serviceIndex(input).select(selector)[0])
        continue;

      const written = selector.filter(({ key }) => !ADDED_LABELS.test(key));
      if (!services && written.length < selector.length && podIndex(input).select(written, namespace)[0]) continue;

      // A selector that only excludes matches strangers everywhere, which does not show a wrong namespace.
      const namesake = matches(selector, {}) ? undefined : elsewhere[0];
      // A monitor beside a Gateway may be meant for the pods and the Service that its controller makes.
      // Where the stack has no pod at all, the selector can only be meant for something outside it.
      // Network policies are often written for others' pods, as cdk8s-plus does for the far end of a connection.
      const outside =
        shared ||
        specOf(subject).namespaceSelector != null ||
        (isMonitor(subject) && input.ofKind(GATEWAY).some((gateway) => namespaceOf(gateway) === namespace)) ||
        (!namesake && namespace !== '' && !podIndex(input).select([], namespace)[0]);
      const sought = services === undefined ? 'pod' : 'Service';
      const hint = namesake ? `; ${namesake.workload} matches, but in another namespace` : '';
      report(subject, {
        field,
        severity: input.plan && !outside ? 'error' : 'warning',
        message: `${formatSelector(selector)} matches no ${sought} in the ${input.plan ? 'stack' : 'input'}${hint}`,
      });
    }
  },
};
