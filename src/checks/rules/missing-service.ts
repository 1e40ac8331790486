import { qualified } from '../lib/fields';
import { absence, backends, DECLARE_REMEDY, isMissing, operandServices, webhookServices } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

export const missingService: BuiltInCheck = {
  id: 'missing-service',
  severity: 'warning',
  summary: 'The Service behind a route or webhook is neither present nor declared to be made elsewhere.',
  reason: 'The route answers with errors, and a webhook that cannot be called may block every request that it covers.',
  remedy: DECLARE_REMEDY,
  run(input, report) {
    for (const service of [...backends(input), ...webhookServices(input)]) {
      if (!isMissing(input, service) || operandServices(input).has(qualified(service.namespace, service.name)))
        continue;
      report(service.from, { field: service.field, message: absence(input, service) });
    }
  },
};
