import type { FieldPath, Subject } from '../../core/check';
import { dig } from '../../core/manifest';
import { type Place, PLACES } from '../cel/places';
import { type Presence, usesOf } from '../cel/reads';
import type { Inventory } from '../inventory';
import { once, records, text, walk } from './fields';
import { AUTH_CONFIG, AUTH_POLICY, extensions, LIMIT_POLICIES, LIMITADOR } from './kinds';
import { resolve, targets } from './references';

/** A CEL expression in a policy. */
export interface Expression {
  readonly field: FieldPath;
  readonly source: string;
  readonly place: Place;
}

export const KINDS_WITH_EXPRESSIONS = [
  AUTH_POLICY,
  AUTH_CONFIG,
  ...LIMIT_POLICIES,
  extensions('TelemetryPolicy'),
  LIMITADOR,
];

export const CEL_FIELDS: readonly unknown[] = ['predicate', 'expression', 'urlExpression'];

/** The kinds that keep expressions in a list or map, with the fields that hold those. */
const CEL_HOLDERS = new Map<string, readonly unknown[]>([
  ['Limitador', ['conditions', 'variables']],
  ['TelemetryPolicy', ['labels']],
]);

/** How many keys lead to a policy's own fields: `spec`, and `defaults` or `overrides` if it has one. */
const depthOfBody = (field: FieldPath): number => (field[1] === 'defaults' || field[1] === 'overrides' ? 2 : 1);

/** Where a condition, a pattern or a value of an AuthPolicy or an AuthConfig runs. */
export function placeInAuth(kind: string, field: FieldPath, isCondition: boolean): Place {
  const body = field.slice(depthOfBody(field));
  if (body[0] === 'when') return kind === 'AuthPolicy' ? PLACES.authCondition : PLACES.configCondition;
  if (!isCondition) return PLACES.authorinoValue;
  const [group, , part] = body[0] === 'rules' ? body.slice(1) : body;
  if (group !== 'authorization') return group === 'patterns' ? PLACES.pattern : PLACES.ruleCondition;
  return part === 'when' ? PLACES.authorizationCondition : PLACES.pattern;
}

function placeOf(kind: string, field: FieldPath): Place {
  const isCondition = field.at(-1) === 'predicate';
  if (kind === 'AuthPolicy' || kind === 'AuthConfig') return placeInAuth(kind, field, isCondition);
  if (kind === 'Limitador') return field.at(-2) === 'conditions' ? PLACES.limitadorCondition : PLACES.limitadorVariable;
  if (kind === 'TelemetryPolicy') return PLACES.metricLabel;
  if (kind === 'PlanPolicy') return PLACES.plan;
  return isCondition ? PLACES.limitCondition : PLACES.counter;
}

export const expressionsOf = once(({ manifest }: Subject): readonly Expression[] => {
  const found: Expression[] = [];
  const holders = CEL_HOLDERS.get(manifest.kind);
  walk(manifest.spec, ['spec'], (key, value, path) => {
    const isCel = holders ? holders.includes(path.at(-2)) : CEL_FIELDS.includes(key) && path.at(-2) !== 'extraParams';
    if (isCel && typeof value === 'string' && value) {
      found.push({ field: [...path], source: value, place: placeOf(manifest.kind, path) });
    }
    // Under `value` is the user's own JSON, whatever its keys are called.
    return key !== 'value';
  });
  return found;
});

/** Whether a resource is checked with neither a stack nor its target around it, as an excerpt from a manual is. */
export function standsAlone(input: Inventory, subject: Subject): boolean {
  const target = targets(input).get(subject);
  return !input.plan && !(target && resolve(input, target));
}

/** What the conditions over an expression make sure of: the policy's own `when`, and that of its limit or rule. */
export function ensuredFor({ manifest }: Subject, { field }: Expression): Presence[] {
  return field.flatMap((_key, length) =>
    records(dig(manifest, ...field.slice(0, length), 'when')).flatMap(
      ({ predicate }) => (text(predicate) && usesOf(predicate as string).ensures) || [],
    ),
  );
}
