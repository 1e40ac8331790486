import type { Schema } from '../../apis/schema';
import type { FieldPath } from '../../core/check';
import type { BuiltInProblem } from '../built-in-check';

/** One entry of `x-kubernetes-validations`. */
export interface Validation {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly fieldPath?: string;
  readonly optionalOldSelf?: boolean;
}

/** A reason for the API server to refuse an object. */
export interface Fault extends BuiltInProblem {
  readonly field: FieldPath;
  /** Set where it is no refusal, but a part of the schema that could not be evaluated here. */
  readonly unevaluated?: boolean;
  /** Whether the API server would stop before its CEL rules, which count on the right types and required fields. */
  readonly blocking?: boolean;
}

/** The schema of a field. A CRD from the input may give `additionalProperties` as a boolean. */
export function fieldSchema({ properties, additionalProperties }: Schema, key: string): Schema | undefined {
  if (properties && Object.hasOwn(properties, key)) return properties[key] ?? undefined;
  return typeof additionalProperties === 'object' ? (additionalProperties ?? undefined) : undefined;
}

/** What to do about a value of the wrong type, where only its quotes are at fault. */
export function typeRemedy(value: unknown, wantsString: boolean): string | undefined {
  if (wantsString && typeof value !== 'object') return 'Put the value in quotes.';
  return typeof value === 'string' && /^(true|false|-?[\d.]+)$/.test(value) ? 'Write it without quotes.' : undefined;
}

/** A value as messages quote it. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'object' && value !== null) return 'a mapping';
  const written = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return written.length > 80 ? `${written.slice(0, 77)}...` : written;
}

export const UNKNOWN_FIELD = 'unknown field';

/** Whether it is a field that the API server would drop, unless it is asked to be strict. */
export const isUnknown = ({ message }: Fault): boolean => message === UNKNOWN_FIELD;
