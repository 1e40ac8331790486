import type { AuthorizationRule, AuthPolicyResponse } from '../../../imports';
import { and, count, gt, includes, isDeferred, json, not, type Opt, type Val } from '../../values';
import { currentOf, guarded } from '../../values/token';
import type { PendingConstruct } from '../pending-construct';

/** Where a rate limit finds what `passOnUser` gave. */
export const USER_ID = 'auth.identity.userid';

/** A rate limit sees none of Authorino's own `auth.identity`, but only what the response hands to later filters. */
export function passOnUser(expression: string): AuthPolicyResponse {
  return { success: { filters: { identity: { json: { properties: { userid: { expression } } } } } } };
}

/** An authorization rule that needs all of these CEL tests to pass. */
export function allOf(...predicates: readonly string[]): AuthorizationRule {
  return { patternMatching: { patterns: predicates.map((predicate) => ({ predicate })) } };
}

/** Text, or a list of texts, as a CEL literal. CEL reads every escape that JSON writes. */
export function celLiteral(value: Opt<string | readonly string[]>): Val<string> {
  return isDeferred(value) ? json(value) : JSON.stringify(value);
}

export function checkedAudiences(pending: PendingConstruct, given: readonly string[]): readonly string[] {
  const audiences = currentOf(given);
  if (
    !Array.isArray(audiences) ||
    audiences.length === 0 ||
    !audiences.every((name) => typeof name === 'string' && name)
  ) {
    throw pending.error('audiences', 'this must be a list of one or more names.', "Give one, as in ['my-api'].");
  }
  return guarded(given, {
    holds: (names) => and(gt(count(names), 0), not(includes(names, ''))),
    message: 'would leave a policy with no audience, or an empty one',
    remedy: 'Give the name that tokens are issued for.',
  });
}
