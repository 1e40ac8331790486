import { syntaxError } from '../cel/parse';
import { expressionsOf, KINDS_WITH_EXPRESSIONS, standsAlone } from '../lib/expressions';
import type { BuiltInCheck } from '../built-in-check';
import { quote } from '../schema/fault';

export const invalidExpression: BuiltInCheck = {
  id: 'invalid-expression',
  severity: 'error',
  severityNote: 'A warning under `umbrella check` for a resource that comes without its target.',
  summary: 'A predicate or expression in a policy, an AuthConfig or a Limitador limit does not parse as CEL.',
  reason: 'The API server takes it for plain text, and the policy fails only once an operator or a gateway reads it.',
  remedy: 'Correct the expression. CEL compares with `==`, joins with `&&` and `||`, and needs quotes around text.',
  run(input, report) {
    for (const subject of input.ofKinds(KINDS_WITH_EXPRESSIONS)) {
      for (const { field, source, place } of expressionsOf(subject)) {
        const failure = syntaxError(source);
        const harm = place.compiler?.refused ?? place.fails;
        if (failure)
          report(subject, {
            field,
            severity: standsAlone(input, subject) ? 'warning' : 'error',
            message: `${quote(source)} is not CEL: ${failure}. So ${harm}`,
            harm,
          });
      }
    }
  },
};
