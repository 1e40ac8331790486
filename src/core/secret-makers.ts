/** The Secrets that a controller will write because of an object. */
import { dig, groupOf, isRecord, type Manifest } from './manifest';
import { SERVING_CERT_ANNOTATION } from './openshift';

/** Where in an object the Secret's `name` is, and its `namespace` if it can be another. */
interface Naming {
  readonly name: readonly string[];
  readonly namespace?: readonly string[];
  /** Whether the object's own name stands in for one that is not given. */
  readonly orOwnName?: true;
}

const OWN_NAME = { name: ['metadata', 'name'] };

/** By group and kind: the objects whose whole purpose is one Secret. */
const NAMED_AT = new Map<string, Naming>([
  ['/Secret', OWN_NAME],
  ['cert-manager.io/Certificate', { name: ['spec', 'secretName'] }],
  ['external-secrets.io/ExternalSecret', { name: ['spec', 'target', 'name'], orOwnName: true }],
  ['bitnami.com/SealedSecret', { name: ['spec', 'template', 'metadata', 'name'], orOwnName: true }],
  ['onepassword.com/OnePasswordItem', OWN_NAME],
  ...['VaultStaticSecret', 'VaultDynamicSecret', 'VaultPKISecret'].map(
    (kind) => [`secrets.hashicorp.com/${kind}`, { name: ['spec', 'destination', 'name'] }] as const,
  ),
  [
    'cloudcredential.openshift.io/CredentialsRequest',
    { name: ['spec', 'secretRef', 'name'], namespace: ['spec', 'secretRef', 'namespace'] },
  ],
]);

type Typed = Pick<Manifest, 'apiVersion' | 'kind'>;

const kindOf = ({ apiVersion, kind }: Typed): string => `${groupOf(apiVersion)}/${kind}`;

/** Whether objects of a kind are there only to become a Secret. */
export const isSecretMaker = (object: Typed): boolean => NAMED_AT.has(kindOf(object));

/** Whether a maker is told to write into a Secret that something else has created. Vault's operator does so by default. */
export function onlyFillsIn(maker: Manifest): boolean {
  if (!isSecretMaker(maker)) return false;
  if (groupOf(maker.apiVersion) === 'secrets.hashicorp.com')
    return dig(maker, 'spec', 'destination', 'create') !== true;
  return /^(Merge|None)$/.test(textAt(maker, 'spec', 'target', 'creationPolicy') ?? '');
}

function textAt(value: unknown, ...path: readonly string[]): string | undefined {
  const found = dig(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

const mapsAt = (value: unknown, ...path: string[]): Record<string, unknown>[] =>
  [dig(value, ...path)].flat().filter(isRecord);
const annotation = (manifest: Manifest, key: string): string | undefined =>
  textAt(manifest, 'metadata', 'annotations', key);
const secret = (name: string | undefined, namespace: string | undefined): Manifest[] =>
  name ? [{ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace } }] : [];

/** The Secret that OpenShift's service-ca makes for a Service. */
export function servingCertificate(manifest: Manifest): Manifest[] {
  if (manifest.kind !== 'Service') return [];
  const name =
    annotation(manifest, SERVING_CERT_ANNOTATION) ??
    annotation(manifest, SERVING_CERT_ANNOTATION.replace('beta', 'alpha'));
  return secret(name, manifest.metadata.namespace);
}

/** The certificates of the listeners that end TLS for a hostname, or of one of them. */
function listenerCertificates(gateway: Manifest | undefined, section?: string): Manifest[] {
  return mapsAt(gateway, 'spec', 'listeners')
    .filter((listener) => (section ?? listener.name) === listener.name && listener.hostname)
    .filter((listener) => dig(listener, 'tls', 'mode') !== 'Passthrough')
    .flatMap((listener) => mapsAt(listener, 'tls', 'certificateRefs'))
    .flatMap((each) => secret(textAt(each, 'name'), textAt(each, 'namespace') ?? gateway?.metadata.namespace));
}

/** For a TLSPolicy, a reference to the Gateway that names its Secrets. */
export function gatewayOf(manifest: Manifest): Manifest | undefined {
  const name = kindOf(manifest) === 'kuadrant.io/TLSPolicy' && textAt(manifest, 'spec', 'targetRef', 'name');
  if (!name) return undefined;
  const metadata = { name, namespace: manifest.metadata.namespace };
  return { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'Gateway', metadata };
}

/**
 * References to the Secrets that an object is, or has a controller write.
 * @param gateway the object that `gatewayOf` refers to, if it exists.
 */
export function secretsMadeBy(manifest: Manifest, gateway?: Manifest): Manifest[] {
  const { name, namespace } = manifest.metadata;
  const naming = NAMED_AT.get(kindOf(manifest));
  if (naming) {
    const home = naming.namespace ? textAt(manifest, ...naming.namespace) : namespace;
    return secret(textAt(manifest, ...naming.name) ?? (naming.orOwnName && name), home);
  }
  if (gateway) return listenerCertificates(gateway, textAt(manifest, 'spec', 'targetRef', 'sectionName'));
  if (kindOf(manifest) !== 'gateway.networking.k8s.io/Gateway') return servingCertificate(manifest);
  const issued = ['issuer', 'cluster-issuer'].some((key) => annotation(manifest, `cert-manager.io/${key}`));
  return issued ? listenerCertificates(manifest) : [];
}
