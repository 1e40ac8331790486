import { schemaVerdicts } from '../lib/definitions';
import type { BuiltInCheck } from '../built-in-check';

export const schemaViolation: BuiltInCheck = {
  id: 'schema-violation',
  severity: 'error',
  summary: 'A custom resource breaks its CRD: a type, bound, pattern, list key or CEL rule, or an unknown field.',
  reason: 'The API server refuses it under strict field validation, and otherwise drops unknown fields in silence.',
  remedy: 'Correct the field. `kubectl explain` describes it once the CRD is installed.',
  run(input, report) {
    for (const [subject, fault] of schemaVerdicts(input)) if (!fault.unevaluated) report(subject, fault);
  },
};
