import { builtInVerdicts } from '../kubernetes';
import { schemaVerdicts } from '../lib/definitions';
import type { BuiltInCheck } from '../built-in-check';

export const schemaViolation: BuiltInCheck = {
  id: 'schema-violation',
  severity: 'error',
  severityNote:
    'A warning for a field that a later Kubernetes may have, for a placeholder such as `${PORT}` in one of its own ' +
    'kinds, for a missing field in what may be a partial server-side apply, and for a missing image in a file that ' +
    'is labelled as managed by a controller.',
  summary: "An object breaks its CRD or Kubernetes' own schema: a type, bound, pattern or rule, or an unknown field.",
  reason: 'The API server refuses it under strict field validation, and otherwise drops unknown fields in silence.',
  remedy: 'Correct the field. `kubectl explain` describes it.',
  run(input, report) {
    for (const [subject, fault] of schemaVerdicts(input)) if (!fault.unevaluated) report(subject, fault);
    for (const [subject, fault] of builtInVerdicts(input)) report(subject, fault);
  },
};
