import type { AuthorizationRule, AuthPolicyResponse } from '../../../imports';
import type { Site } from '../site';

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
export function celLiteral(value: string | readonly string[]): string {
  return JSON.stringify(value);
}

export function checkAudiences(site: Site, audiences: readonly string[]): void {
  if (
    !Array.isArray(audiences) ||
    audiences.length === 0 ||
    !audiences.every((name) => typeof name === 'string' && name)
  ) {
    throw site.error('audiences', 'this must be a list of one or more names.', "Give one, as in ['my-api'].");
  }
}
