/** Warnings about values that weaken or stop an instance, where the option's name gives no sign of it. */
import * as v from '../../values';
import { given, needsDirect, type Tenant } from './tenant';
import { USE_DIRECT } from './names';

const EVERYONE = '(^|\\n)system:(authenticated|unauthenticated|anonymous|serviceaccounts)(\\n|$)';

export function warnOfOpenings(tenant: Tenant): void {
  const { options, resourcePolicy, trustAuthority, operated } = tenant;
  const { rego } = resourcePolicy;
  options.warn(
    rego !== undefined && v.and(v.isSet(rego), v.not(trustAuthority), v.not(v.matches(rego, 'submods'))),
    'resourcePolicy.rego',
    'never reads the appraisal, so whatever it allows goes to anyone who asks for a token, with no trusted hardware',
    'Require input.submods.cpu0["ear.status"] == "affirming".',
  );

  const access = options.section('access');
  for (const key of ['users', 'groups'] as const) {
    const names = access.value(key);
    access.warn(
      names !== undefined && v.matches(v.join(names, '\n'), EVERYONE),
      key,
      "takes in other tenants' people or pods, who could then read and replace the brokered Secrets",
      "Name the tenant's own.",
    );
  }
  options.warn(
    v.and(operated, v.or(...(['users', 'groups', 'serviceAccounts'] as const).map((key) => given(access.value(key))))),
    'access',
    'lets them edit the TrusteeConfig, and so choose its keys, or the profile that accepts forged tokens',
    `Name only people who may do that, or ${USE_DIRECT}.`,
  );

  const env = options.value('env');
  const variables = v.each(env, (variable) => v.get(variable, 'name'));
  options.warn(
    env !== undefined && v.includes(variables, 'RUST_LOG'),
    'env',
    "sets RUST_LOG, which can put evidence and the session store's password in a log that the tenant can read",
    needsDirect(tenant, 'Use logLevel.'),
  );

  const collateral = options.section('tdx').value('collateralService');
  options.warn(
    collateral !== undefined && v.matches(collateral, '^http:'),
    'tdx.collateralService',
    'is plain HTTP, so anyone on the path can serve outdated collateral',
    'Use HTTPS.',
  );

  const tls = options.section('tlsConfig');
  tls.warn(
    v.and(v.eq(tls.value('profile'), 'modern'), v.eq(tls.value('minVersion'), '1.2')),
    'minVersion',
    'overrides the modern profile, so TLS 1.2 is served',
    'Remove one of them.',
  );
}

export function warnOfMistakes({ options, direct, guest, https }: Tenant): void {
  const existing = v.eq(options.value('createNamespace'), false);
  options.warn(
    v.and(v.isSet(options.value('podSecurity')), existing, v.not(guest)),
    'podSecurity',
    'has no effect with createNamespace: false, since that namespace is never labelled',
    'Give it the pod-security.kubernetes.io labels yourself.',
  );

  const tls = options.section('tlsConfig');
  const ciphers = tls.value('ciphers');
  if (ciphers !== undefined) {
    // OpenSSL's names for the suites of TLS 1.3, and only those, start with TLS_.
    const newer = v.each(ciphers, (cipher) => v.matches(cipher, '(^|:)TLS_'));
    const older = v.each(ciphers, (cipher) => v.not(v.matches(cipher, '^TLS_[^:]*(:TLS_[^:]*)*$')));
    const only13 = v.or(v.eq(tls.value('profile'), 'modern'), v.eq(tls.value('minVersion'), '1.3'));
    const lacks = (version: string, off: v.Condition, suites: v.Val<boolean[]>, remedy: string): void =>
      tls.warn(
        v.and(direct, https.used, given(ciphers), v.not(off), v.not(v.includes(suites, true))),
        'ciphers',
        `has no suite for TLS ${version}, and the key broker exits when a version that it serves has none`,
        remedy,
      );
    const only12 = v.eq(tls.value('maxVersion'), '1.2');
    // Turning off the only version that is served would be refused.
    const orSet = (isOnly: v.Condition, bound: string): string => (isOnly === true ? '' : `, or set ${bound}`);
    lacks('1.2', only13, older, `Add one, such as ECDHE-ECDSA-AES256-GCM-SHA384${orSet(only12, 'minVersion to 1.3')}.`);
    lacks('1.3', only12, newer, `Add one, such as TLS_AES_256_GCM_SHA384${orSet(only13, 'maxVersion to 1.2')}.`);
  }
}
