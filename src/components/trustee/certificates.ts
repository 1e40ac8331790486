import type { Part } from '../../tree/definition';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import { HTTPS_KEY, HTTPS_ROOT, SELF_SIGNED, SERVICE, TOKEN_KEY, TOKEN_ROOT } from './names';
import type { Tenant } from './tenant';

const apiVersion = 'cert-manager.io/v1';
// Trustee signs with P-256 only, and cert-manager's default is RSA.
const KEY = { algorithm: 'ECDSA', size: 256, encoding: 'PKCS8' };
/** A renewed root keeps its key and name, so what it signed, and what pinned it, stays valid. */
const ROOT_KEY = { ...KEY, rotationPolicy: 'Never' };
const LEAF_KEY = { ...KEY, rotationPolicy: 'Always' };

/** Renewed when a third is left. Spelled as Go prints a duration, so that no rewrite shows as drift. */
const lifetime = (hoursPerThird: v.Val<number>): object => ({
  duration: v.text`${v.mul(hoursPerThird, 3)}h0m0s`,
  renewBefore: v.text`${hoursPerThird}h0m0s`,
});

/** Two roots, since whatever is under the token root can sign tokens, and an HTTPS key must not. */
export function certificateParts({ options, objects, name, operated, direct, https, signer }: Tenant): Part[] {
  const lifetimes = options.section('certificates');
  const rootDays = v.orElse(lifetimes.value('rootDays'), 3650);
  // The operator copies a certificate once and never again, so there the default is long.
  const days = v.orElse(lifetimes.value('days'), v.when(operated, 1095, 90));
  lifetimes.refuse(
    v.gt(v.mul(days, 3), rootDays),
    'rootDays',
    'must be at least three times certificates.days, or a certificate could outlive its root',
    'Raise rootDays, or lower days.',
  );
  const [rootLife, leafLife] = [lifetime(v.mul(rootDays, 8)), lifetime(v.mul(days, 8))];
  const subject = { organizations: [name] };

  const part = (kind: string, id: string, name: string, when: v.Val<boolean>, spec: object): Part =>
    objects.part(id, Phase.POLICIES, { apiVersion, kind, name, when, spec });
  const root = (id: string, name: string, commonName: string, when: v.Val<boolean>): Part[] => [
    part('Certificate', id, name, when, {
      secretName: name,
      isCA: true,
      commonName,
      subject,
      ...rootLife,
      privateKey: ROOT_KEY,
      issuerRef: { name: SELF_SIGNED },
    }),
    part('Issuer', `${id}-issuer`, name, when, { ca: { secretName: name } }),
  ];
  const issuerOf = (key: 'https' | 'tokenSigner', fallback: v.Val<string>): object => {
    const ref = options.section(key).value('issuerRef');
    return { name: v.orElse(v.get(ref, 'name'), fallback), kind: v.get(ref, 'kind') };
  };

  const server = options.section('https');
  const serviceNames = [SERVICE, ...['', '.svc', '.svc.cluster.local'].map((end) => v.text`${SERVICE}.${name}${end}`)];
  const dnsNames = v.concat(
    v.when(v.orElse(server.value('serviceNames'), true), serviceNames),
    server.value('dnsNames'),
  );
  return [
    part('Issuer', 'self-signed-issuer', SELF_SIGNED, v.or(https.ownIssuer, signer.ownIssuer), { selfSigned: {} }),
    ...root('https-root', HTTPS_ROOT, 'Trustee HTTPS root', https.ownIssuer),
    // The operator trusts the signer's own certificate, which must therefore be self-signed.
    ...root('token-root', TOKEN_ROOT, 'Trustee token root', v.and(signer.ownIssuer, direct)),
    part('Certificate', 'https-certificate', HTTPS_KEY, https.issued, {
      secretName: HTTPS_KEY,
      dnsNames: v.unlessEmpty(v.unique(dnsNames)),
      ipAddresses: v.unlessEmpty(server.value('ipAddresses')),
      usages: ['digital signature', 'server auth'],
      ...leafLife,
      privateKey: LEAF_KEY,
      issuerRef: issuerOf('https', HTTPS_ROOT),
    }),
    part('Certificate', 'token-certificate', TOKEN_KEY, signer.issued, {
      secretName: TOKEN_KEY,
      commonName: 'Trustee token signer',
      subject,
      usages: ['digital signature'],
      ...leafLife,
      privateKey: LEAF_KEY,
      issuerRef: issuerOf('tokenSigner', v.when(operated, SELF_SIGNED, TOKEN_ROOT)),
    }),
  ];
}
