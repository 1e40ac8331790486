import type { Subject } from '../../core/check';
import { requoted } from '../cel/parse';
import { type Place, PLACES, verdictOn } from '../cel/places';
import { isAmong, type Read, usesOf } from '../cel/reads';
import { ensuredFor, type Expression, expressionsOf, KINDS_WITH_EXPRESSIONS } from '../lib/expressions';
import type { BuiltInCheck } from '../built-in-check';

/** Headers that Envoy itself gives every request. */
const ALWAYS_SENT = /^(:.*|x-request-id|x-forwarded-proto|x-forwarded-for)$/;

const IN_GATEWAY: readonly Place[] = [PLACES.authCondition, PLACES.limitCondition, PLACES.counter];

/** Here a failure counts as false and skips a protection, which surprises only where the condition is a negation. */
const SKIPPING: readonly Place[] = [PLACES.authorizationCondition, PLACES.configCondition];

/** The test that makes a read safe, if a caller can make it fail. */
function missingTest(subject: Subject, expression: Expression, read: Read): string | undefined {
  const { path, text, dotted, test, negated } = read;
  const [root, part, header] = path;
  const isCounter = expression.place === PLACES.counter;
  if (test || (SKIPPING.includes(expression.place) && !negated)) return undefined;

  const isHeader = root === 'request' && part === 'headers' && header !== undefined && !ALWAYS_SENT.test(header);
  // The gateway gives null for these, which a condition can compare and a counter cannot use.
  const isNullable = root === 'requestBodyJSON' || (root === 'request' && (part === 'referer' || part === 'useragent'));
  if (!isHeader && !(isNullable && isCounter)) return undefined;

  // To the gateway, a field that an expression names after a dot is always there, though it may be null.
  const present = [...read.present, ...ensuredFor(subject, expression)].filter(
    ({ by }) => !(by === 'has' && isCounter && (dotted || !isHeader)),
  );
  if (isAmong(path, present)) return undefined;
  return isHeader ? `'${header.replace(/['\\]/g, '\\$&')}' in request.headers` : `${requoted(text)} != null`;
}

function remedyFor({ source, place }: Expression, { negated }: Read, test: string): string {
  const text = requoted(source);
  if (place === PLACES.counter) {
    const shared = `${test} ? ${text.includes('?') ? `(${text})` : text} : 'anonymous'`;
    return `Write "${shared}" to count such callers together, or add "${test}" to the limit's when to exempt them from it alone.`;
  }
  // Around a condition of several parts, the test would also decide for the parts that do not need it.
  if (/&&|\|\||\?/.test(text)) return `Before reading it, test: ${test}`;
  return `Write: ${negated ? `!(${test}) || ${text}` : `${test} && ${text}`}`;
}

export const omittableValue: BuiltInCheck = {
  id: 'omittable-value',
  severity: 'warning',
  summary: 'An expression reads a header or another value that a caller can leave out, and does not test for it.',
  reason:
    "The expression then fails. In a limit, that switches off all the route's limits of that kind for the request, " +
    "even those for all callers. In an authorization rule's `when`, it skips the rule.",
  remedy: "Test for the value first, as in `'x-user' in request.headers`.",
  run(input, report) {
    for (const subject of input.ofKinds(KINDS_WITH_EXPRESSIONS)) {
      for (const expression of expressionsOf(subject)) {
        const { field, source, place } = expression;
        if (!(IN_GATEWAY.includes(place) || SKIPPING.includes(place)) || verdictOn(source, place)) continue;
        const untested = usesOf(source).reads.flatMap((read) => {
          const test = missingTest(subject, expression, read);
          return test ? [{ read, test }] : [];
        });
        const [first] = untested;
        if (!first) continue;
        const values = [...new Set(untested.map(({ read }) => read.text))].join(' or ');
        const tests = [...new Set(untested.map(({ test }) => test))].join(' && ');
        report(subject, {
          field,
          message: `a caller can leave out ${values}, and then ${place.fails}`,
          remedy: remedyFor(expression, first.read, tests),
        });
      }
    }
  },
};
