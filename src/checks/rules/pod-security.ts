import { labelsOf } from '../lib/fields';
import { NAMESPACE } from '../lib/kinds';
import { podSecurityBreaches } from '../lib/pod-security';
import { distinctPods, operandPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

export const podSecurity: BuiltInCheck = {
  id: 'pod-security',
  severity: 'warning',
  summary: 'A pod falls short of the Pod Security level that its Namespace enforces, or else of `restricted`.',
  reason: 'Where the level is enforced, the cluster accepts the workload and then refuses each of its pods.',
  remedy:
    'Set the security context, or label the Namespace with the `pod-security.kubernetes.io/enforce` level that it needs.',
  run(input, report) {
    const enforced = new Map(
      input
        .ofKind(NAMESPACE)
        .map(({ manifest }) => [manifest.metadata.name, labelsOf(manifest)['pod-security.kubernetes.io/enforce']]),
    );
    for (const { subject, template, path, namespace } of distinctPods(input)) {
      const label = enforced.get(namespace);
      if (label === 'privileged') continue;
      const level = label === 'baseline' ? label : 'restricted';
      const breaches = podSecurityBreaches(template, level);
      if (breaches.length === 0) continue;
      const message = `is not ${level}${label ? ', as its namespace demands' : ''}: ${breaches.join('; ')}`;
      report(subject, { field: [...path, 'spec'], message, incomplete: true });
    }
    for (const { subject, operand, workload, namespace } of operandPods(input)) {
      if (!subject || operand?.restricted || enforced.get(namespace) !== 'restricted') continue;
      report(subject, {
        message: `its operator makes ${workload}, whose pods are not restricted, as the namespace demands`,
        remedy: 'Enforce baseline on this namespace.',
      });
    }
  },
};
