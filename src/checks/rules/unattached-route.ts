import { effectiveModel } from '../effective/model';
import { append, mention } from '../lib/fields';
import type { Attachment } from '../effective/attachment';
import type { Subject } from '../../core/check';
import type { BuiltInCheck } from '../built-in-check';

export const unattachedRoute: BuiltInCheck = {
  id: 'unattached-route',
  severity: 'error',
  severityNote:
    'A warning under `umbrella check`, and where the route has another parent or the listener selects namespaces by label.',
  summary: 'A route names a Gateway, and none of the listeners that it names admits it.',
  reason: 'The gateway does not serve the route. Its requests get 404, or go to another route and its policies.',
  remedy: "Give the route a hostname that the listener serves, or admit it in the listener's `allowedRoutes`.",
  run(input, report) {
    for (const [route, attachments] of effectiveModel(input).attachments) {
      const byGateway = new Map<Subject, Attachment[]>();
      for (const each of attachments) if (each.gateway) append(byGateway, each.gateway, each);
      for (const [gateway, listeners] of byGateway) {
        // A port that no listener has is missing-listener's to report.
        const [first] = listeners.filter(
          ({ parent, listener }) => (parent.written.port ?? listener.port) === listener.port,
        );
        if (!first || listeners.some(({ refusal }) => !refusal)) continue;
        // Labels can be put on a namespace from outside the stack.
        const certain = input.plan && attachments.every(({ refusal, byLabels }) => refusal && !byLabels);
        const reasons = listeners.map(({ listener, refusal }) => `${String(listener.name)} ${refusal}`);
        report(route, {
          field: first.parent.field,
          severity: certain ? 'error' : 'warning',
          message: `gets no requests from ${mention(gateway)}, whose listener ${reasons.join(', and ')}`,
        });
      }
    }
  },
};
