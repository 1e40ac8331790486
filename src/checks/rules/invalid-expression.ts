import { syntaxError } from '../cel/parse';
import { expressionsOf } from '../lib/expressions';
import { AUTH_CONFIG, AUTH_POLICY, extensions, LIMIT_POLICIES, LIMITADOR } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';
import { quote } from '../schema/fault';

const KINDS = [AUTH_POLICY, AUTH_CONFIG, ...LIMIT_POLICIES, extensions('TelemetryPolicy'), LIMITADOR];

export const invalidExpression: BuiltInCheck = {
  id: 'invalid-expression',
  severity: 'error',
  severityNote: 'A warning under `umbrella check`, where a resource that the API server accepts passes on its own.',
  summary: 'A predicate or expression in a policy, an AuthConfig or a Limitador limit does not parse as CEL.',
  reason: 'The API server takes it for plain text, and the policy fails only once an operator or a gateway reads it.',
  remedy: 'Correct the expression. CEL compares with `==`, joins with `&&` and `||`, and needs quotes around text.',
  run(input, report) {
    const verdicts = new Map<string, string | undefined>();
    for (const subject of input.ofKinds(KINDS)) {
      for (const { field, source } of expressionsOf(subject)) {
        if (!verdicts.has(source)) verdicts.set(source, syntaxError(source));
        const failure = verdicts.get(source);
        if (failure)
          report(subject, {
            field,
            severity: input.plan ? 'error' : 'warning',
            message: `${quote(source)} is not CEL: ${failure}`,
          });
      }
    }
  },
};
