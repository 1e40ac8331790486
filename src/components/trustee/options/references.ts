import { choice, object, type Schema, string } from '../../../apis/schema';
import { dnsLabel, objectName } from '../../../options/schema/names';

/** Accepted only so that a reference to another tenant is refused by name, and not as an unknown key. */
export const ownNamespace = dnsLabel("Its namespace, which must be the tenant's own.", { 'x-default': "the tenant's" });

export const dataKey = (description: string, more?: Schema): Schema =>
  string(description, {
    pattern: '^[A-Za-z0-9_-][A-Za-z0-9_.-]*$',
    maxLength: 253,
    'x-expected': 'letters, digits, dashes, underscores and dots, with no dot at the start',
    ...more,
  });

export const secretRef = object(
  "A Secret in the tenant's namespace.",
  { name: objectName('Its name.'), namespace: ownNamespace },
  { title: 'TenantSecretReference', required: ['name'] },
);

export const keyRef = object(
  "One key of a Secret or ConfigMap in the tenant's namespace.",
  { name: objectName("The object's name."), key: dataKey('The key.'), namespace: ownNamespace },
  { title: 'TenantKeyReference', required: ['name', 'key'] },
);

/** A reference whose key has a default. */
export const pemRef = (description: string, key: string, title: string): Schema =>
  object(
    description,
    { name: objectName("The Secret's name."), key: dataKey('The key.', { default: key }), namespace: ownNamespace },
    { title, required: ['name'] },
  );

export const issuerRef = object(
  'A cert-manager issuer.',
  {
    name: objectName('Its name.'),
    kind: choice('Its kind.', ['Issuer', 'ClusterIssuer'], { default: 'Issuer' }),
    namespace: ownNamespace,
  },
  { title: 'TenantIssuerReference', required: ['name'] },
);
