/** What replacing a CRD does: to its schema, and to one stored object. */
import type { FieldPath } from '../../core/check';
import { fieldName } from '../../core/finding';
import { dig, isRecord, type Manifest } from '../../core/manifest';
import { type Fields, fields, records } from '../lib/fields';
import { type Fault, isUnknown } from '../schema/fault';

/** Stand in a path for any element of a list, and any key of a map. */
const [ELEMENT, ENTRY] = ['[]', '*'];
const LOWER_BOUNDS = ['minimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'maxLength', 'maxItems', 'maxProperties'];

/** A place in one version of a CRD at which the new schema takes less than the old. */
export interface Narrowing {
  readonly version: string;
  readonly path: readonly string[];
  /** `dropped` is gone or of another type, so that its data is lost. The other two leave the data as it is. */
  readonly how: 'dropped' | 'required' | 'stricter';
}

const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

/** CEL rules are only counted, since two spellings of one rule cannot be told from two rules. */
function isStricter(before: Fields, after: Fields): boolean {
  const size = (schema: Fields, keyword: string): number => listOf(schema[keyword]).length;
  return (
    size(after, 'x-kubernetes-validations') > size(before, 'x-kubernetes-validations') ||
    LOWER_BOUNDS.some((bound) => Number(after[bound] ?? -Infinity) > Number(before[bound] ?? -Infinity)) ||
    UPPER_BOUNDS.some((bound) => Number(after[bound] ?? Infinity) < Number(before[bound] ?? Infinity)) ||
    ['pattern', 'format'].some((keyword) => after[keyword] !== undefined && after[keyword] !== before[keyword]) ||
    (after.enum !== undefined && (!before.enum || listOf(before.enum).some((it) => !listOf(after.enum).includes(it))))
  );
}

function narrowed(before: unknown, after: unknown, path: readonly string[]): Omit<Narrowing, 'version'>[] {
  if (!isRecord(before)) return [];
  if (!isRecord(after) || (before.type && after.type && before.type !== after.type)) return [{ path, how: 'dropped' }];
  const open = after['x-kubernetes-preserve-unknown-fields'] === true;
  if (before['x-kubernetes-preserve-unknown-fields'] && !open) return [{ path: [...path, ENTRY], how: 'dropped' }];
  const below: (readonly [unknown, unknown, string])[] = [
    ...Object.entries(fields(before.properties))
      .filter(([key]) => path.length > 0 || !/^(apiVersion|kind|metadata)$/.test(key))
      .map(([key, schema]) => [schema, dig(after, 'properties', key) ?? after.additionalProperties, key] as const),
    [before.items, after.items, ELEMENT],
    [before.additionalProperties, after.additionalProperties, ENTRY],
  ];
  const required = listOf(after.required)
    .map(String)
    .filter((key) => !listOf(before.required).includes(key) && dig(after, 'properties', key, 'default') === undefined);
  return [
    ...required.map((key) => ({ path: [...path, key], how: 'required' as const })),
    ...(isStricter(before, after) ? [{ path, how: 'stricter' as const }] : []),
    ...below.flatMap(([old, next, key]) => (open && !next ? [] : narrowed(old, next, [...path, key]))),
  ];
}

const versionsOf = (crd: Manifest): readonly Fields[] => records(dig(crd, 'spec', 'versions'));
const storedVersionsOf = (crd: Manifest): string[] => listOf(dig(crd, 'status', 'storedVersions')).map(String);

/** Where the versions that both CRDs have come to take less. */
export function narrowingsOf(before: Manifest, after: Manifest): Narrowing[] {
  return versionsOf(before).flatMap((old) => {
    const version = String(old.name);
    const next = versionsOf(after).find(({ name }) => name === version);
    if (!next || (!old.served && !storedVersionsOf(before).includes(version))) return [];
    const [was, is] = [old, next].map((each) => dig(each, 'schema', 'openAPIV3Schema'));
    return narrowed(was, is, []).map((narrowing) => ({ version, ...narrowing }));
  });
}

/** A narrowing's place as people write it, such as `spec.rules[].name`. */
export const placeOf = ({ path }: Narrowing): string => path.join('.').replaceAll(`.${ELEMENT}`, ELEMENT);

/** The versions that a live CRD lists as stored and the new one lacks. The API server refuses such a change. */
export function lostStoredVersions(live: Manifest, after: Manifest): string[] {
  return storedVersionsOf(live).filter((stored) => !versionsOf(after).some(({ name }) => name === stored));
}

export function servedVersionsOf(crd: Manifest): string[] {
  return versionsOf(crd).flatMap(({ name, served }) => (served ? String(name) : []));
}

/** What becomes of a stored object. */
export interface Fate {
  /** The fields whose data it loses. */
  readonly lost: readonly string[];
  /** Why it stops being valid. What was wrong with it before is left out. */
  readonly invalid: readonly string[];
}

export function fateOf(object: Manifest, before: Manifest, after: Manifest, narrowings: readonly Narrowing[]): Fate {
  const { schemaFaults } = require('../schema/validate') as typeof import('../schema/validate');
  const faultsUnder = (crd: Manifest): Fault[] => schemaFaults(object, crd).filter((fault) => !fault.unevaluated);
  const faults = faultsUnder(after);
  const known = new Set(faults.length > 0 ? faultsUnder(before).map(({ field }) => fieldName(field)) : []);
  const isDropped = (field: FieldPath): boolean =>
    narrowings.some(
      ({ how, path }) =>
        how === 'dropped' &&
        path.length === field.length &&
        path.every((key, index) => key === ELEMENT || key === ENTRY || key === field[index]),
    );
  const isLost = (fault: Fault): boolean => isUnknown(fault) || isDropped(fault.field);
  const added = faults.filter(({ field }) => !known.has(fieldName(field)));
  return {
    lost: added.filter(isLost).map(({ field }) => fieldName(field)),
    invalid: added.filter((fault) => !isLost(fault)).map(({ field, message }) => `${fieldName(field)}: ${message}`),
  };
}
