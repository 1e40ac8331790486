import type { ConfigMapLike, ConstructFor, SecretLike } from '../options/constructs';
import type { KubernetesObject, ObjectOrReference } from './reference';

export type { ConfigMapLike, SecretLike };

/** A cdk8s-plus `Service`, or any `ApiObject` of that kind. */
export type ServiceLike = KubernetesObject;

/** A Service with one port, or `{ service, port, weight }`. */
type ServiceFor<Plain> =
  ServiceLike | (Omit<Plain, 'group' | 'kind' | 'namespace' | 'name'> & { readonly service: ServiceLike });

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
  : Field extends 'backendRef' | 'backendRefs'
    ? ServiceFor<Plain>
    : ConstructFor<Field, Plain>;

type LinkedField<Field, Value, Target extends string> = Value extends readonly (infer Item)[]
  ? readonly LinkedField<Field, Item, Target>[]
  : Value extends object
    ? Linked<Value, Target> | ObjectFor<Field, Linked<Value, Target>, Target>
    : Value extends string | number
      ? Value | ObjectFor<Field, Value, Target>
      : Value;

/**
 * A spec in upstream's spelling, in which each reference may also be given as the object that it refers to.
 * `Target` lists the kinds that its `targetRef` takes.
 */
export type Linked<Spec, Target extends string = never> = {
  readonly [Field in keyof Spec]: LinkedField<Field, Spec[Field], Target>;
};
