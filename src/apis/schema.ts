/** A CEL rule that the API server evaluates against `self`. */
export interface CelRule {
  readonly rule: string;
  readonly message: string;
}

/** Where an option stands in its life. An option without one is stable. */
export interface Lifecycle {
  /** A beta option is off by default and may still change. */
  readonly beta?: boolean;
  /** The option still works, and warns that this text names what to use instead. */
  readonly replacedBy?: string;
  /** Before this Kuadrant release, the option is refused and the field is not in its CRD. */
  readonly addedIn?: string;
  /** On a program's version: the line that its objects are written for. An earlier one is refused, and a later one warns. */
  readonly writtenFor?: string;
  /** From this Kuadrant release on, the option is refused. */
  readonly removedIn?: string;
}

/** What held before a release of Kuadrant: each key of `was` replaces today's, and an undefined one takes it away. */
export interface Earlier<T> {
  readonly release: string;
  readonly was: Partial<T>;
}

/**
 * The part of OpenAPI v3 that CRDs allow. One shape describes the upstream APIs and our own options, so an option
 * that mirrors a field of a resource is that field's schema.
 */
export interface Schema {
  /** Names the generated TypeScript type. It is left out of CRDs. */
  readonly title?: string;
  readonly description?: string;
  readonly type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean';
  readonly format?: string;
  readonly enum?: readonly (string | number | boolean)[];
  readonly default?: unknown;
  readonly nullable?: boolean;
  readonly pattern?: string;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly multipleOf?: number;
  readonly items?: Schema;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema;
  readonly required?: readonly string[];
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly allOf?: readonly Schema[];
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly not?: Schema;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-map-type'?: 'atomic' | 'granular';
  readonly 'x-kubernetes-validations'?: readonly CelRule[];
  /** Ours, and left out of CRDs. */
  readonly 'x-lifecycle'?: Lifecycle;
  /** How it differed in earlier releases of Kuadrant. Set it with `before`. */
  readonly 'x-before'?: Earlier<Schema>;
  /** What `pattern` asks for, in words that follow "must be". Ours, and left out of CRDs. */
  readonly 'x-expected'?: string;
  /** The remedy for a list that is longer than `maxItems`. */
  readonly 'x-too-many'?: string;
  /** A default that depends on other settings, in words. Ours, and left out of CRDs. */
  readonly 'x-default'?: string;
  /** The `mode` of its component that an option needs. Set it with `onlyInMode`. */
  readonly 'x-mode'?: string;
  /** On a top-level option that no template reads: a chart knows of it only if its stack sets it. */
  readonly 'x-outside-charts'?: boolean;
  /** The title of the type that a recursive field holds, which OpenAPI cannot say. Ours, and left out of CRDs. */
  readonly 'x-recursive'?: string;
}

type Builder = (description?: string, more?: Schema) => Schema;

const described = (description: string | undefined): Schema => (description ? { description } : {});
const scalar =
  (base: Schema): Builder =>
  (description, more) => ({ ...described(description), ...base, ...more });

export const string = scalar({ type: 'string' });
export const boolean = scalar({ type: 'boolean' });
export const integer = scalar({ type: 'integer' });
export const int32 = scalar({ type: 'integer', format: 'int32' });
export const int64 = scalar({ type: 'integer', format: 'int64' });
export const anyJson = scalar({ 'x-kubernetes-preserve-unknown-fields': true });
export const intOrString = scalar({
  anyOf: [{ type: 'integer' }, { type: 'string' }],
  'x-kubernetes-int-or-string': true,
});

export function choice(description: string | undefined, values: readonly string[], more?: Schema): Schema {
  return string(description, { enum: values, ...more });
}

export function list(description: string | undefined, items: Schema, more?: Schema): Schema {
  return { ...described(description), type: 'array', items, ...more };
}

export function map(description: string | undefined, values: Schema, more?: Schema): Schema {
  return { ...described(description), type: 'object', additionalProperties: values, ...more };
}

export function object(description: string | undefined, properties: Record<string, Schema>, more?: Schema): Schema {
  return { ...described(description), type: 'object', properties, ...more };
}

/** A shared schema with the description that one use of it needs. */
export function describe(description: string, schema: Schema, more?: Schema): Schema {
  return { ...schema, description, ...more };
}

export const modeNote = (mode: string): string => `Only with \`mode: ${mode}\`.`;

/** An option that has an effect in only one mode of its component, and says so. */
export function onlyInMode(mode: string, schema: Schema): Schema {
  return describe(`${schema.description} ${modeNote(mode)}`, schema, { 'x-mode': mode });
}

/** CEL rules, each given as its message and then the test that must hold. */
export function rules(byMessage: Readonly<Record<string, string>>): Schema {
  return { 'x-kubernetes-validations': Object.entries(byMessage).map(([message, rule]) => ({ rule, message })) };
}

/** The keywords that a schema had, in place of today's, before a release of Kuadrant. */
export function before(release: string, was: Schema): Schema {
  return { 'x-before': { release, was } };
}

/** A field that Kuadrant has had only since a release. */
export function addedIn(release: string, schema: Schema): Schema {
  return { ...schema, 'x-lifecycle': { ...schema['x-lifecycle'], addedIn: release } };
}
