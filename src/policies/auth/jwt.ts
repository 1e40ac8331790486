import type { AuthCredentials, AuthRules } from '../../../imports';
import type { Site } from '../site';
import { allOf, celLiteral, checkAudiences, passOnUser } from './identity';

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

function checkUrl(site: Site, field: string, url: string): void {
  if (!/^https?:\/\/\S+$/.test(url)) {
    throw site.error(field, `${JSON.stringify(url)} is not a URL.`, 'Give one that starts with https://.');
  }
}

export function jwtRules(site: Site, options: JwtOptions): AuthRules {
  const { issuerUrl, jwksUrl, audiences, userClaim = 'sub', credentials } = options;
  if (jwksUrl === undefined) checkUrl(site, 'issuerUrl', issuerUrl);
  else checkUrl(site, 'jwksUrl', jwksUrl);
  for (const [field, text] of Object.entries({ issuerUrl, userClaim })) {
    if (typeof text === 'string' && text) continue;
    throw site.error(field, `${JSON.stringify(text)} would match no token.`, 'Give it as the tokens spell it.');
  }

  // Authorino verifies the signature and the expiry only, and some providers sign for all their tenants with one key.
  const claims = [
    `has(auth.identity.iss) && auth.identity.iss == ${celLiteral(issuerUrl)}`,
    `${celLiteral(userClaim)} in auth.identity`,
  ];
  if (audiences !== undefined) {
    checkAudiences(site, audiences);
    const held = 'type(auth.identity.aud) == string ? auth.identity.aud == name : name in auth.identity.aud';
    claims.push(`has(auth.identity.aud) && ${celLiteral(audiences)}.exists(name, ${held})`);
  }
  return {
    authentication: { jwt: { jwt: jwksUrl === undefined ? { issuerUrl } : { jwksUrl }, credentials } },
    authorization: { 'jwt-claims': allOf(...claims) },
    response: passOnUser(`auth.identity[${celLiteral(userClaim)}]`),
  };
}
