/**
 * Where a Secret, ConfigMap, Duration, Size or Cpu may stand for its name or text. The tables here decide that for
 * options and policies alike, in the types and at run time, and a test holds them against every schema. Objects are
 * told by their shape, so that cdk8s-plus is never loaded for this.
 */
import type { Duration, Size } from 'cdk8s';
import { Construct, type Node } from 'constructs';
import type { Schema } from '../apis/schema';
import { isPlain } from '../core/manifest';
import { Refusal } from './scalars';

/** A construct that stands for one Kubernetes object: one of ours, a cdk8s-plus resource or any `ApiObject`. */
export interface KubernetesObject {
  readonly node: Node;
  readonly apiGroup: string;
  readonly kind: string;
  readonly name: string;
  /** Absent on what cdk8s-plus imports, as with `Secret.fromSecretName`. */
  readonly metadata?: { readonly namespace?: string };
}

/** A cdk8s-plus `Secret`, an imported one, or any `ApiObject` of that kind. */
export type SecretLike = KubernetesObject;

/** A cdk8s-plus `ConfigMap`, an imported one, or any `ApiObject` of that kind. */
export type ConfigMapLike = KubernetesObject;

/** A cdk8s-plus `Cpu`. */
export interface CpuLike {
  readonly amount: string;
}

/** The fields that refer to a kind, by the end of their names. Case does not count in the first letter. */
const REFERENCES = {
  Secret: [
    'AdditionalHeadersRef',
    'CaCertBundleRef',
    'CertificateRefs',
    'CredentialRef',
    'CredentialsRef',
    'KbsSecretResources',
    'ProviderRef',
    'ProviderRefs',
    'SecretKeyRef',
    'SecretName',
    'SecretRef',
    'Secrets',
    'SigningKeyRefs',
    'Vceks',
  ],
  ConfigMap: ['ConfigMapKeyRef', 'ConfigMapName', 'ConfigMapRef', 'ConfigMaps'],
} as const;

/** The fields that hold a time, by the end of their names, and their units. `text` is as in `1h30m`. */
const TIMES = {
  BackendRequest: 'text',
  Days: 'days',
  'Flush-period': 'milliseconds',
  Interval: 'text',
  RecordTTL: 'seconds',
  RenewBefore: 'text',
  Request: 'text',
  RequeueTime: 'text',
  Seconds: 'seconds',
  'Response-timeout': 'milliseconds',
  Timeout: 'milliseconds',
  TokenDuration: 'seconds',
  Duration: 'text',
  Ttl: 'seconds',
  ValidFor: 'text',
  Window: 'text',
} as const;

/** The fields that hold a size as a plain number, and the bytes in their unit. */
const SIZES = { evaluatorCacheSize: 2 ** 20, maxHttpRequestBodySize: 1 } as const;

/** The keys under which a reference with other fields takes its object, as in `{ secret, key: 'token' }`. */
export const HOLDERS = ['secret', 'configMap', 'name'] as const;

type Ending<Word extends string> = Uncapitalize<Word> | `${string}${Word}`;

type ReferenceFor<Plain, Holder extends string> = Plain extends string
  ? KubernetesObject
  : 'name' extends keyof Plain
    ? | (object extends Omit<Plain, 'name'> ? KubernetesObject : never)
      | (Omit<Plain, 'name'> & ({ readonly [Key in Holder]: KubernetesObject } | { readonly name: KubernetesObject }))
    : never;

/** What may stand in a field, by its name, in place of the plain value. */
export type ConstructFor<Field, Plain> =
  Field extends Ending<(typeof REFERENCES.Secret)[number]>
    ? ReferenceFor<Plain, 'secret'>
    : Field extends Ending<(typeof REFERENCES.ConfigMap)[number]>
      ? ReferenceFor<Plain, 'configMap'>
      : Plain extends string | number
        ? Field extends Ending<keyof typeof TIMES>
          ? Duration
          : Field extends keyof typeof SIZES
            ? Size
            : never
        : never;

type QuantityFor<Field> = Field extends 'cpu'
  ? CpuLike
  : Field extends 'memory'
    ? Size
    : Field extends 'requests' | 'limits' | 'hard' | 'divisor'
      ? Size | CpuLike
      : never;

type Widened<Field, Value> = Value extends readonly (infer Item)[]
  ? readonly Widened<Field, Item>[]
  : Value extends object
    ? string extends keyof Value
      ? Value | { readonly [Key in keyof Value]: Value[Key] | QuantityFor<Field> }
      : WithConstructs<Value> | ConstructFor<Field, Value>
    : Value extends string | number
      ? Value | ConstructFor<Field, Value> | QuantityFor<Field>
      : Value;

/** Options in which a Secret, ConfigMap, `Duration`, `Size` or `Cpu` may stand for its name or text. */
export type WithConstructs<Options> = { readonly [Field in keyof Options]: Widened<Field, Options[Field]> };

const endsIn = (field: string, word: string): boolean =>
  field.endsWith(word) || field === word.charAt(0).toLowerCase() + word.slice(1);

/** The kind that a field refers to, if that is Secret or ConfigMap. */
export function kindIn(field: string): string | undefined {
  return Object.entries(REFERENCES).find(([, words]) => words.some((word) => endsIn(field, word)))?.[0];
}

/** Whether a resource's field holds the bare name of what it refers to. */
export const holdsName = (field: string): boolean => /(Name|Resources)$/.test(field);

const hasMethod = (value: unknown, name: string): boolean => typeof Object(value)[name] === 'function';
export const isDuration = (value: unknown): value is Duration => hasMethod(value, 'toMilliseconds');
const isSize = (value: unknown): value is Size => hasMethod(value, 'toKibibytes');
const isCpu = (value: object): value is CpuLike => 'amount' in value && typeof value.amount === 'string';

const MILLISECONDS = { milliseconds: 1, seconds: 1000, days: 86_400_000 };

/** As Go and Prometheus read it. Kuadrant takes five digits for each unit, which are too few for a week in seconds. */
export function spellDuration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const [h, m] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const parts = Object.entries({ h, m, s: seconds % 60, ms: milliseconds % 1000 });
  return parts.map(([unit, count]) => (count ? `${count}${unit}` : '')).join('') || '0s';
}

/** A Duration as a field holds it. A field whose schema asks for text gets text, whatever its name's unit. */
export function durationIn(field: string, duration: Duration, schema?: Schema): string | number | Refusal {
  const unit = Object.entries(TIMES).find(([word]) => endsIn(field, word))?.[1];
  if (!unit) return new Refusal('is not a time, and was given a Duration', 'Write the value out.');
  // Rounded, since 1.1 seconds come to 1100.0000000000002 milliseconds.
  const milliseconds = Number(duration.toMilliseconds({ integral: false }).toFixed(3));
  const isText = unit === 'text' || schema?.type === 'string';
  const counted = isText ? 'milliseconds' : unit;
  const amount = milliseconds / MILLISECONDS[counted];
  if (Number.isInteger(amount)) return isText ? spellDuration(amount) : amount;
  return new Refusal(`counts whole ${counted}, and was given ${amount}`, `Round the Duration to whole ${counted}.`);
}

function amountIn(field: string, amount: Size | CpuLike, schema: Schema): string | number | Refusal {
  const given = isSize(amount) ? 'a Size' : 'a Cpu';
  if (isSize(amount) && Object.hasOwn(SIZES, field)) {
    // Rounding 2 is `SizeRoundingBehavior.NONE`. What is not whole is refused as any such number is.
    return (amount.toKibibytes({ rounding: 2 }) * 1024) / SIZES[field as keyof typeof SIZES];
  }
  if (schema.title !== 'Quantity')
    return new Refusal(`is not a quantity, and was given ${given}`, 'Write the value out.');
  if (isSize(amount)) return /\bcpu$/.test(field) ? new Refusal('was given a Size', 'Give a Cpu.') : amount.asString();
  return /\b(memory|storage|requests)$/.test(field) ? new Refusal('was given a Cpu', 'Give a Size.') : amount.amount;
}

function referenceIn(field: string, object: KubernetesObject, beside: object, schema: Schema): unknown {
  const wanted = kindIn(field);
  const given = object.kind ? `${object.kind} ${object.name}` : 'a construct that is not one Kubernetes object';
  if (!wanted) return new Refusal(`takes plain data, and was given ${given}`, 'Write the value out.');
  if (object.kind !== wanted) return new Refusal(`was given ${given}`, `Give a ${wanted}.`);
  if (schema.type === 'string') return object.name;
  const namespace = schema.properties?.namespace && object.metadata?.namespace;
  return { name: object.name, ...(namespace && { namespace }), ...beside };
}

const isObject = (value: unknown): value is KubernetesObject => Construct.isConstruct(value);

/** What an option at a path comes to when it is one of those things. Anything else comes back as it is. */
export function plainValue(schema: Schema, path: readonly (string | number)[], input: object): unknown {
  if (Array.isArray(input)) return input;
  const field = (): string => String(path.findLast((key) => typeof key === 'string'));
  if (isPlain(input)) {
    const holder = schema.properties?.name && HOLDERS.find((key) => isObject(input[key]));
    if (!holder || !kindIn(field())) return input;
    const { [holder]: object, ...beside } = input;
    if (beside.name !== undefined) return new Refusal(`has both name and ${holder}`, 'Keep one of them.');
    return referenceIn(field(), object as KubernetesObject, beside, schema);
  }
  if (isObject(input)) return referenceIn(field(), input, {}, schema);
  if (isDuration(input)) return durationIn(field(), input, schema);
  return isSize(input) || isCpu(input) ? amountIn(field(), input, schema) : input;
}
