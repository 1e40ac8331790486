import type { IConstruct } from 'constructs';
import type { Schema } from '../apis/schema';
import { OptionsError, UmbrellaError } from '../core/finding';
import { dig, isRecord } from '../core/manifest';
import { CUSTOM, Token } from '../values/token';
import { normalize } from '../options/normalize';
import { clusterOf } from './base/cluster';

/** Describes a value of your own. Its type is that of its default. */
export interface ExposedValueProps<T> {
  /** What it is when neither the stack's `custom` option nor a Helm user sets it. */
  readonly default: T;
  /** Its comment in `values.yaml`. @default none */
  readonly description?: string;
  /** The values that it may have. @default any */
  readonly enum?: readonly (string | number)[];
  /** A regular expression that a text must match, in JavaScript and in Go. @default any text */
  readonly pattern?: string;
  /** @default no bound */
  readonly minimum?: number;
  /** @default no bound */
  readonly maximum?: number;
}

const KEY = /^[A-Za-z][\w-]*(\.[A-Za-z][\w-]*)*$/;

/**
 * Makes `custom.<key>` an option of the stack and a value of its Helm charts. Pass the result to any construct, in
 * place of a value of that type. It is a token, which cannot be computed with: `interpolate` puts one in a text.
 * @param key such as `api.replicas`
 */
export function exposeValue(scope: IConstruct, key: string, props: ExposedValueProps<string>): string;
export function exposeValue(scope: IConstruct, key: string, props: ExposedValueProps<number>): number;
export function exposeValue(scope: IConstruct, key: string, props: ExposedValueProps<boolean>): boolean;
export function exposeValue<T extends object>(scope: IConstruct, key: string, props: ExposedValueProps<T>): T;
export function exposeValue(scope: IConstruct, key: string, props: ExposedValueProps<unknown>): unknown {
  const location = { path: scope.node.path };
  if (!KEY.test(key) || props.default == null) {
    throw new UmbrellaError(
      `${location.path}: cannot expose "${key}"\n  Give it a key of words and dots, such as api.replicas, and a default.`,
    );
  }
  const path = [CUSTOM, ...key.split('.')];
  const { default: initial, description, enum: members, pattern, minimum, maximum } = props;
  const shape: Schema = { ...shapeOf(initial), description, enum: members, pattern, minimum, maximum };
  const checked = (input: unknown): unknown => {
    const schema = path.reduceRight<Schema>(
      (inner, name) => ({ type: 'object', properties: { [name]: inner } }),
      shape,
    );
    const nested = path.reduceRight((inner, name) => ({ [name]: inner }), input);
    const { value, findings } = normalize(schema, nested, { locate: () => location });
    if (findings.length > 0) throw new OptionsError(findings);
    return dig(value, ...path);
  };
  const schema = { ...shape, default: checked(initial) };
  const { host, exposed } = clusterOf(scope);
  exposed.push(path);
  return new Token({ path, schema }, checked(dig(host?.options, ...path)) ?? schema.default);
}

/** A template string that may hold exposed values which are texts, whole numbers or booleans. */
export function interpolate(literals: TemplateStringsArray, ...values: (string | number | boolean)[]): string {
  const parts = literals.flatMap((literal, index) => [literal, values[index] ?? '']) as (Token | string)[];
  return new Token(parts, parts.map((part) => (part instanceof Token ? part.current : part)).join('')) as never;
}

function shapeOf(value: unknown): Schema {
  if (Array.isArray(value)) return { type: 'array' };
  if (isRecord(value)) return { type: 'object' };
  return { type: Number.isInteger(value) ? 'integer' : (typeof value as 'string' | 'number' | 'boolean') };
}
