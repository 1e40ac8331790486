/** The Secrets that a controller will write because of an object. */
import { dig, groupOf, identityOf, type Manifest } from '../core/manifest';
import { SERVING_CERT_ANNOTATION } from '../core/openshift';
import { annotation, listAt, ref, SECRET, textAt } from './objects';

const GATEWAY = { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'Gateway' };

/** Gives the objects of the stack, or else of the cluster. */
export type Lookup = (object: Manifest) => Promise<Manifest | undefined>;

const secret = (name: string | undefined, namespace: string | undefined): Manifest[] =>
  name ? [ref(SECRET, name, namespace)] : [];

/** By group and kind: the field that names the Secret, and whether the object's own name stands in for it. */
const NAMED_AT = new Map<string, readonly [path: readonly string[], orOwnName?: true]>([
  ['/Secret', [['metadata', 'name']]],
  ['cert-manager.io/Certificate', [['spec', 'secretName']]],
  ['external-secrets.io/ExternalSecret', [['spec', 'target', 'name'], true]],
  ['bitnami.com/SealedSecret', [['spec', 'template', 'metadata', 'name'], true]],
  ['onepassword.com/OnePasswordItem', [['metadata', 'name']]],
  ...['VaultStaticSecret', 'VaultDynamicSecret', 'VaultPKISecret'].map(
    (kind) => [`secrets.hashicorp.com/${kind}`, [['spec', 'destination', 'name']]] as const,
  ),
]);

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
  return listAt(gateway, 'spec', 'listeners')
    .filter((listener) => (section ?? listener.name) === listener.name && listener.hostname)
    .filter((listener) => dig(listener, 'tls', 'mode') !== 'Passthrough')
    .flatMap((listener) => listAt(listener, 'tls', 'certificateRefs'))
    .flatMap((each) => secret(textAt(each, 'name'), textAt(each, 'namespace') ?? gateway?.metadata.namespace));
}

async function madeFor(manifest: Manifest, lookup: Lookup): Promise<Manifest[]> {
  const { name, namespace } = manifest.metadata;
  const kind = `${groupOf(manifest.apiVersion)}/${manifest.kind}`;
  const [path, orOwnName] = NAMED_AT.get(kind) ?? [];
  if (path) return secret(textAt(manifest, ...path) ?? (orOwnName && name), namespace);

  const issued = ['issuer', 'cluster-issuer'].some((key) => annotation(manifest, `cert-manager.io/${key}`));
  switch (kind) {
    case 'kuadrant.io/TLSPolicy': {
      const target = (key: string) => textAt(manifest, 'spec', 'targetRef', key);
      const gateway = target('name');
      return gateway ? listenerCertificates(await lookup(ref(GATEWAY, gateway, namespace)), target('sectionName')) : [];
    }
    case 'gateway.networking.k8s.io/Gateway':
      return issued ? listenerCertificates(manifest) : [];
    case 'cloudcredential.openshift.io/CredentialsRequest':
      return secret(textAt(manifest, 'spec', 'secretRef', 'name'), textAt(manifest, 'spec', 'secretRef', 'namespace'));
    default:
      return servingCertificate(manifest);
  }
}

/** The identities of the Secrets that some objects are, or have a controller write. */
export async function secretsMadeBy(manifests: readonly Manifest[], lookup: Lookup): Promise<Set<string>> {
  const made = await Promise.all(manifests.map((manifest) => madeFor(manifest, lookup)));
  return new Set(made.flat().map(identityOf));
}
