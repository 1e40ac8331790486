import type { KubernetesObject, ObjectOrReference } from './reference';

/** A cdk8s-plus `Secret`, an imported one, or any `ApiObject` of that kind. */
export type SecretLike = KubernetesObject;

/** A cdk8s-plus `ConfigMap`, an imported one, or any `ApiObject` of that kind. */
export type ConfigMapLike = KubernetesObject;

/** A cdk8s-plus `Service`, or any `ApiObject` of that kind. */
export type ServiceLike = KubernetesObject;

/** A Secret, alone or with the reference's other fields, as in `{ secret, key: 'token' }`. */
type SecretFor<Plain> =
  (object extends Omit<Plain, 'name'> ? SecretLike : never) | (Omit<Plain, 'name'> & { readonly secret: SecretLike });

/** A Service with one port, or `{ service, port, weight }`. */
type ServiceFor<Plain> =
  ServiceLike | (Omit<Plain, 'group' | 'kind' | 'namespace' | 'name'> & { readonly service: ServiceLike });

export type SecretField =
  | 'additionalHeadersRef'
  | 'caCertBundleRef'
  | 'caCertSecretRef'
  | 'certificateRefs'
  | 'clientSecretRef'
  | 'credentialRef'
  | 'credentialsRef'
  | 'providerRef'
  | 'providerRefs'
  | 'secretRef'
  | 'sharedSecretRef'
  | 'signingKeyRefs';

interface ObjectFields<Target extends string> {
  targetRef: ObjectOrReference<Target>;
  parentRefs: ObjectOrReference<'Gateway'>;
  issuerRef: KubernetesObject;
  apiProductRef: ObjectOrReference<'APIProduct'>;
  apiKeyRef: ObjectOrReference<'APIKey'>;
  apiKeyRequestRef: ObjectOrReference<'APIKeyRequest'>;
}

/** What may stand in a field, by its name, in place of the plain reference. */
type ObjectFor<Field, Plain, Target extends string> = Field extends keyof ObjectFields<Target>
  ? ObjectFields<Target>[Field]
  : Field extends SecretField
    ? SecretFor<Plain>
    : Field extends 'backendRef' | 'backendRefs'
      ? ServiceFor<Plain>
      : Field extends 'secretName' | 'kbsSecretResources' | `${string}SecretName`
        ? SecretLike
        : Field extends `${string}ConfigMapName`
          ? ConfigMapLike
          : never;

type LinkedField<Field, Value, Target extends string> = Value extends readonly (infer Item)[]
  ? readonly LinkedField<Field, Item, Target>[]
  : Value extends object
    ? Linked<Value, Target> | ObjectFor<Field, Linked<Value, Target>, Target>
    : Value extends string
      ? Value | ObjectFor<Field, Value, Target>
      : Value;

/**
 * A spec in upstream's spelling, in which each reference may also be given as the object that it refers to.
 * `Target` lists the kinds that its `targetRef` takes.
 */
export type Linked<Spec, Target extends string = never> = {
  readonly [Field in keyof Spec]: LinkedField<Field, Spec[Field], Target>;
};
