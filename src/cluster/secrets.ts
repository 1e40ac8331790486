import { createPrivateKey, X509Certificate } from 'node:crypto';
import { dig, isRecord, type Manifest } from '../core/manifest';
import { is, isCustom, listAt, mapAt, SECRET, textAt } from './objects';

/** A Secret, in the object's own namespace unless it says otherwise, that an object cannot work without. */
export interface SecretUse {
  readonly name: string;
  readonly namespace?: string;
  readonly keys: readonly string[];
  /** Whether pods cannot start without it. */
  readonly blocking: boolean;
}

function podUses(spec: unknown): SecretUse[] {
  const containers = [...listAt(spec, 'initContainers'), ...listAt(spec, 'containers')];
  const sources = [
    ...listAt(spec, 'volumes').flatMap((volume) =>
      [volume, ...listAt(volume, 'projected', 'sources')].map(({ secret }) => secret),
    ),
    ...containers.flatMap((container) => listAt(container, 'env').map((env) => dig(env, 'valueFrom', 'secretKeyRef'))),
    ...containers.flatMap((container) => listAt(container, 'envFrom').map(({ secretRef }) => secretRef)),
  ];
  return [
    ...sources
      .filter(isRecord)
      .filter(({ optional }) => !optional)
      .map((source) => ({
        name: String(source.secretName ?? source.name),
        keys: [source, ...listAt(source, 'items')].flatMap((each) => textAt(each, 'key') ?? []),
        blocking: true,
      })),
    ...listAt(spec, 'imagePullSecrets').map(({ name }) => ({ name: String(name), keys: [], blocking: false })),
  ];
}

/** Custom resources name Secrets in a few customary ways. */
function resourceUses(value: unknown, blocking: boolean): SecretUse[] {
  if (typeof value !== 'object' || value === null || dig(value, 'enabled') === false) return [];
  return Object.entries(value).flatMap(([key, child]: [string, unknown]): SecretUse[] => {
    if (key === 'tlsSecretName' && typeof child === 'string')
      return [{ name: child, keys: ['tls.crt', 'tls.key'], blocking }];
    if (!/(SecretRef|^providerRefs|^certificateRefs)$/.test(key)) return resourceUses(child, blocking);
    return [child].flat().flatMap((each) => {
      const name = textAt(each, 'name');
      const keys = key === 'certSecretRef' ? ['tls.crt', 'tls.key'] : [textAt(each, 'key') ?? []].flat();
      return name && (textAt(each, 'kind') ?? 'Secret') === 'Secret'
        ? { name, namespace: textAt(each, 'namespace'), keys, blocking }
        : [];
    });
  });
}

/** @param fromComponent whether an operator makes pods from it, if it is a custom resource. */
export function secretUses(manifest: Manifest, fromComponent: boolean): SecretUse[] {
  if (isCustom(manifest))
    return manifest.apiVersion.startsWith('cert-manager.io/') ? [] : resourceUses(manifest.spec, fromComponent);
  return podUses(
    dig(manifest, 'spec', 'template', 'spec') ?? dig(manifest, 'spec', 'jobTemplate', 'spec', 'template', 'spec'),
  );
}

/** The API server's answer about a Secret, without the values that it or an admission policy has quoted. */
export function concealed(message: string, secret: unknown): string {
  const texts = (field: string) => Object.values(mapAt(secret, field)).map(String);
  const values = [
    ...texts('data').flatMap((text) => [text, Buffer.from(text, 'base64').toString()]),
    ...texts('stringData').flatMap((text) => [text, Buffer.from(text).toString('base64')]),
  ];
  // Hiding a shorter value would only garble the message.
  return values
    .filter((value) => value.length > 3)
    .sort((a, b) => b.length - a.length)
    .reduce((text, value) => text.replaceAll(value, '***'), message.replace(/(Invalid value:|, got) .*/s, '$1 ***'));
}

/** A Secret with its `stringData` in `data`. Server-side apply never removes a key that was given as `stringData`. */
export function withEncodedData(manifest: Manifest): Manifest {
  if (!is(manifest, SECRET)) return manifest;
  const { stringData, ...rest } = manifest;
  const entries = isRecord(stringData) ? Object.entries(stringData) : [];
  // What is not text is left for the API server to refuse.
  if (entries.length === 0 || entries.some(([, text]) => typeof text !== 'string')) return manifest;
  const encoded = entries.map(([key, text]) => [key, Buffer.from(text as string).toString('base64')] as const);
  return { ...rest, data: { ...mapAt(manifest, 'data'), ...Object.fromEntries(encoded) } };
}

const decoded = (secret: Manifest, key: string): Buffer => Buffer.from(textAt(secret, 'data', key) ?? '', 'base64');

/** Undefined when the Secret has no readable `tls.crt`. */
export function certificateOf(secret: Manifest): X509Certificate | undefined {
  try {
    return new X509Certificate(decoded(secret, 'tls.crt'));
  } catch {
    return undefined;
  }
}

/** What is wrong with a Secret's `tls.crt` and `tls.key`, if anything. */
export function tlsFault(secret: Manifest, now: number, curve?: string): string | undefined {
  const certificate = certificateOf(secret);
  if (!certificate) return 'tls.crt is not a PEM certificate';
  if (Date.parse(certificate.validTo) < now)
    return `the certificate expired on ${new Date(certificate.validTo).toISOString()}`;
  if (Date.parse(certificate.validFrom) > now + 60_000)
    return `the certificate is not valid before ${new Date(certificate.validFrom).toISOString()}`;
  if (textAt(secret, 'data', 'tls.key') === undefined) return undefined;
  try {
    const key = createPrivateKey(decoded(secret, 'tls.key'));
    if (!certificate.checkPrivateKey(key)) return 'tls.key is not the key of tls.crt';
    const actual =
      key.asymmetricKeyDetails?.namedCurve?.replace('prime256v1', 'P-256') ?? key.asymmetricKeyType?.toUpperCase();
    return curve && actual !== curve ? `the key is ${actual}, and it must be ${curve}` : undefined;
  } catch {
    return 'tls.key is not an unencrypted PEM private key';
  }
}
