import { schemaVerdicts } from '../lib/definitions';
import type { BuiltInCheck } from '../built-in-check';

export const ruleNotEvaluated: BuiltInCheck = {
  id: 'rule-not-evaluated',
  severity: 'warning',
  summary: "A CEL rule or pattern of a resource's CRD cannot be evaluated offline.",
  reason: 'The API server may still refuse the resource.',
  remedy: 'Ask a cluster, with `kubectl apply --dry-run=server`.',
  run(input, report) {
    for (const [subject, fault] of schemaVerdicts(input)) if (fault.unevaluated) report(subject, fault);
  },
};
