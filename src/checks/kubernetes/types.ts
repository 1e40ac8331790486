/**
 * Kubernetes' own kinds as the API server decodes them. They are Go structs and not OpenAPI schemas: any field may be
 * null, an empty string means unset, and what is required is decided by code, which `rules/` stands in for.
 */

export type Scalar =
  'string' | 'boolean' | 'int32' | 'int64' | 'number' | 'bytes' | 'time' | 'quantity' | 'intOrString' | 'any';

export type FieldType = Scalar | { readonly items: FieldType } | { readonly values: FieldType } | Struct;

export interface Struct {
  /** Its name in Kubernetes' API reference, such as `PodSpec`. */
  readonly name: string;
  readonly fields: ReadonlyMap<string, FieldType>;
  /** The fields that only later versions have, each with the first of those. */
  readonly later?: ReadonlyMap<string, string>;
}

/** What is known of one kind. */
export type KindSchema =
  | {
      readonly struct: Struct;
      /** Whether these are the very fields that the user's cluster has, so that any other is refused. */
      readonly exact: boolean;
    }
  | {
      /** Why the user's cluster does not serve it, as a sentence with no full stop. */
      readonly unserved: string;
    };

/** The schemas of Kubernetes' own kinds. */
export interface KubernetesSchemas {
  /** Where they are from, for messages: `Kubernetes 1.34`, or `the cluster`. */
  readonly source: string;
  /** Undefined when nothing is known of the kind. */
  of(apiVersion: string, kind: string): KindSchema | undefined;
}

/** The scalar that an OpenAPI type and format stand for. */
export function scalarOf(type: unknown, format: unknown): Scalar {
  if (format === 'int-or-string') return 'intOrString';
  if (format === 'int32' || format === 'int64') return format;
  if (format === 'byte') return 'bytes';
  if (String(format).startsWith('date-time')) return 'time';
  return type === 'string' || type === 'boolean' || type === 'number' ? type : 'any';
}
