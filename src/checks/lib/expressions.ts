import type { FieldPath, Subject } from '../../core/check';
import { walk } from './fields';

/** A CEL expression in a policy. */
export interface Expression {
  readonly field: FieldPath;
  readonly source: string;
}

const CEL_FIELDS: readonly unknown[] = ['predicate', 'expression', 'urlExpression'];

/** The kinds that keep expressions in a list or map, with the fields that hold those. */
const CEL_HOLDERS = new Map<string, readonly unknown[]>([
  ['Limitador', ['conditions', 'variables']],
  ['TelemetryPolicy', ['labels']],
]);

export function expressionsOf({ manifest }: Subject): Expression[] {
  const found: Expression[] = [];
  const holders = CEL_HOLDERS.get(manifest.kind);
  walk(manifest.spec, ['spec'], (key, value, path) => {
    const isCel = holders ? holders.includes(path.at(-2)) : CEL_FIELDS.includes(key) && path.at(-2) !== 'extraParams';
    if (isCel && typeof value === 'string' && value) found.push({ field: [...path], source: value });
    // Under `value` is the user's own JSON, whatever its keys are called.
    return key !== 'value';
  });
  return found;
}
