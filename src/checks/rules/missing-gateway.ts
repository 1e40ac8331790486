import { absence, DECLARE_REMEDY, isMissing, parents } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

export const missingGateway: BuiltInCheck = {
  id: 'missing-gateway',
  severity: 'warning',
  summary: "A route's parent is neither present nor declared to be made elsewhere.",
  reason: "The route gets no traffic, and the Gateway's policies do not cover it.",
  remedy: DECLARE_REMEDY,
  run(input, report) {
    for (const parent of parents(input)) {
      if (isMissing(input, parent)) report(parent.from, { field: parent.field, message: absence(input, parent) });
    }
  },
};
