/** How a tenant's own options join `trustee.defaults`. */
import { dig, isRecord, setOwn } from '../../core/manifest';

type Options = Readonly<Record<string, unknown>>;

const POLICY = { rego: ['type', 'configMapRef'], configMapRef: ['type', 'rego', 'deviceRego'] };

/** By section: the defaults that give way when the tenant sets a key, since the two would be refused together. */
const DISPLACES: Record<string, Record<string, readonly string[]>> = {
  https: {
    secretRef: ['issuerRef', 'keySecretRef', 'certSecretRef'],
    issuerRef: ['secretRef', 'keySecretRef', 'certSecretRef'],
    keySecretRef: ['secretRef', 'issuerRef'],
    certSecretRef: ['secretRef', 'issuerRef'],
  },
  tokenSigner: {
    secretRef: ['issuerRef', 'insecure'],
    issuerRef: ['secretRef', 'rootKey', 'insecure'],
    insecure: ['secretRef', 'rootKey', 'issuerRef'],
  },
  admin: { publicKey: ['publicKeySecretRef'], publicKeySecretRef: ['publicKey'] },
  ibmSE: { claimName: ['pvName'], pvName: ['claimName'] },
  referenceValues: { configMapRef: [] },
  podDisruptionBudget: { minAvailable: ['maxUnavailable'], maxUnavailable: ['minAvailable'] },
  resourcePolicy: { ...POLICY, type: ['rego', 'configMapRef'] },
  attestationPolicy: { ...POLICY, type: ['rego', 'deviceRego', 'configMapRef'] },
};

/** These values choose nothing by themselves. */
const NEUTRAL: readonly unknown[] = [undefined, false, '', 'Custom'];

/** As Helm merges values: maps by key, and anything else whole. */
function mergeOver(base: unknown, own: unknown): unknown {
  if (!isRecord(base) || !isRecord(own)) return own;
  const merged = { ...base };
  for (const [key, value] of Object.entries(own)) setOwn(merged, key, mergeOver(dig(base, key), value));
  return merged;
}

export function withDefaults(defaults: object | undefined, own: object | undefined): Options {
  if (defaults === undefined) return own as Options;
  const base: Record<string, unknown> = { ...defaults };
  for (const [section, displaces] of Object.entries(DISPLACES)) {
    const [shared, chosen] = [base[section], dig(own, section)];
    if (!isRecord(shared) || !isRecord(chosen)) continue;
    // A reference is replaced whole, or the tenant's Issuer would take the kind of a default ClusterIssuer.
    const gone = Object.entries(displaces).flatMap(([key, others]) =>
      NEUTRAL.includes(chosen[key]) ? [] : [key, ...others],
    );
    base[section] = Object.fromEntries(Object.entries(shared).filter(([key]) => !gone.includes(key)));
  }
  return mergeOver(base, own) as Options;
}

/** For messages, which name the tenant's key even when the user wrote it only in the defaults. */
export const originIn =
  (defaults: object | undefined, own: object | undefined) =>
  (path: readonly (string | number)[]): string | undefined => {
    const keys = path.map((key) => String(key).replace(/\[\d+\]$/, ''));
    return dig(own, ...keys) === undefined && dig(defaults, ...keys) !== undefined ? 'trustee.defaults' : undefined;
  };
