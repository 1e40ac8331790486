import type { AuthCredentials, AuthRules } from '../../../imports';
import { eq, matches, not, text } from '../../values';
import { currentOf, derive, guarded } from '../../values/token';
import type { PendingConstruct } from '../pending-construct';
import { allOf, celLiteral, checkedAudiences, passOnUser } from './identity';

/** The options of `AuthPolicy.jwt`. */
export interface JwtOptions {
  /** The issuer, exactly as the `iss` claim of its tokens spells it. */
  readonly issuerUrl: string;
  /**
   * The URL of the issuer's keys.
   * @default found by OpenID Connect discovery
   */
  readonly jwksUrl?: string;
  /**
   * A token's `aud` claim must hold one of these.
   * @default any token of the issuer will do, whichever service it was meant for
   */
  readonly audiences?: readonly string[];
  /**
   * The claim that names the user. A token without it is refused.
   * @default 'sub'
   */
  readonly userClaim?: string;
  /**
   * Where a request carries its token.
   * @default the header `Authorization: Bearer <token>`
   */
  readonly credentials?: AuthCredentials;
}

const HTTP_URL = '^https?://\\S+$';

function checkedUrl(pending: PendingConstruct, field: string, given: string): string {
  const [url, remedy] = [currentOf(given), 'Give one that starts with https://.'];
  if (!new RegExp(HTTP_URL).test(url)) throw pending.error(field, `${JSON.stringify(url)} is not a URL.`, remedy);
  return guarded(given, { holds: (value) => matches(value, HTTP_URL), message: 'must make a URL', remedy });
}

function checkedClaim(pending: PendingConstruct, field: string, given: string): string {
  const [claim, remedy] = [currentOf(given), 'Give it as the tokens spell it.'];
  if (typeof claim !== 'string' || !claim) {
    throw pending.error(field, `${JSON.stringify(claim)} would match no token.`, remedy);
  }
  return guarded(given, {
    holds: (value) => not(eq(value, '')),
    message: 'is empty, and would match no token',
    remedy,
  });
}

const HAS_AUDIENCE = 'type(auth.identity.aud) == string ? auth.identity.aud == name : name in auth.identity.aud';

export function jwtRules(pending: PendingConstruct, options: JwtOptions): AuthRules {
  const { issuerUrl, jwksUrl, audiences, userClaim = 'sub', credentials } = options;
  const jwt =
    jwksUrl === undefined
      ? { issuerUrl: checkedUrl(pending, 'issuerUrl', issuerUrl) }
      : { jwksUrl: checkedUrl(pending, 'jwksUrl', jwksUrl) };
  const issuer = checkedClaim(pending, 'issuerUrl', issuerUrl);
  const user = checkedClaim(pending, 'userClaim', userClaim);

  // Authorino verifies the signature and the expiry only, and some providers sign for all their tenants with one key.
  const claims = [
    derive(issuer, (name) => text`has(auth.identity.iss) && auth.identity.iss == ${celLiteral(name)}`),
    derive(user, (name) => text`${celLiteral(name)} in auth.identity`),
  ];
  if (audiences !== undefined) {
    claims.push(
      derive(
        checkedAudiences(pending, audiences),
        (names) => text`has(auth.identity.aud) && ${celLiteral(names)}.exists(name, ${HAS_AUDIENCE})`,
      ),
    );
  }
  return {
    authentication: { jwt: { jwt, credentials } },
    authorization: { 'jwt-claims': allOf(...claims) },
    response: passOnUser(derive(user, (name) => text`auth.identity[${celLiteral(name)}]`)),
  };
}
