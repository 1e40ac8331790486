/** The counter of `perUser`, and the conditions that keep it from failing and taking a route's other limits with it. */
import { Chart, Lazy } from 'cdk8s';
import type { Construct } from 'constructs';
import { matches, not, type Opt, type Val } from '../values';
import { currentOf, guarded, isToken } from '../values/token';
import { USER_ID } from './auth/identity';
import type { PendingConstruct } from './pending-construct';

type Conditions = { predicate: string }[];

// In 1.5 a missing `auth` is null and a missing key is an error. In 1.4 every key that is named exists, as null.
const HAS_USER_ID = `auth != null && 'identity' in auth && has(${USER_ID}) && ${USER_ID} != null`;

/** By chart: the targets of its ready-made AuthPolicies. */
const authenticated = new WeakMap<Chart, Set<object>>();

/** Notes that a ready-made AuthPolicy is on a target. */
export function noteAuthenticated(scope: Construct, target: object): void {
  const chart = Chart.of(scope);
  authenticated.set(chart, (authenticated.get(chart) ?? new Set()).add(target));
}

/** kuadrant-operator writes a counter between double quotes, unescaped, and trims only one of its two copies. */
const isQuotable = (user: Opt<string>): Val<boolean> => not(matches(user, '["\\\\\\r\\n]|^\\s|\\s$'));

function checkedUser(pending: PendingConstruct, given: string): string {
  const remedy = "Write it on one line, with single quotes and no backslash, as in request.headers['x-user'].";
  if (isQuotable(currentOf(given)) !== true) {
    throw pending.error('user', `Kuadrant cannot pass ${JSON.stringify(currentOf(given))} on to Limitador.`, remedy);
  }
  return guarded(given, {
    holds: isQuotable,
    message: 'is a counter that Kuadrant cannot pass on to Limitador',
    remedy,
  });
}

const HEADER = /\brequest\.headers(?:\['([^']+)'\]|\.(\w+)\b(?!\())/g;

/** A test for each header that an expression reads, unless it makes choices of its own. */
function headerTests(user: string): Conditions | undefined {
  if (isToken(user) || user.includes('?')) return undefined;
  const names = new Set([...user.matchAll(HEADER)].map(([, quoted, plain]) => quoted ?? plain));
  return names.size > 0 ? [...names].map((name) => ({ predicate: `'${name}' in request.headers` })) : undefined;
}

/**
 * A condition may name `auth` only on a route that has an AuthPolicy: elsewhere Kuadrant refuses the whole policy. So
 * the user's id is tested for only beside an AuthPolicy on the same target, which may be made before or after.
 */
function userIdTest(scope: Construct, target: object): Conditions | undefined {
  return Lazy.any({
    produce: () => (authenticated.get(Chart.of(scope))?.has(target) ? [{ predicate: HAS_USER_ID }] : undefined),
  });
}

/** The fields of a limit that count by user. */
export function byUser(
  pending: PendingConstruct,
  target: object,
  user: string | undefined,
): { counters: { expression: string }[]; when?: Conditions } {
  const expression = user === undefined ? USER_ID : checkedUser(pending, user);
  const when = expression === USER_ID ? userIdTest(pending.scope, target) : headerTests(expression);
  return { counters: [{ expression }], when };
}
