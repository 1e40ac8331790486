import { dig, isRecord, type StringMap } from './manifest';

/** One condition on a label. `matchLabels` entries are `In` with one value. */
export interface Term {
  readonly key: string;
  readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  readonly values: readonly string[];
}

/** Matches when every term does, so an empty one matches everything. */
export type Selector = readonly Term[];

const OPERATORS: readonly unknown[] = ['In', 'NotIn', 'Exists', 'DoesNotExist'];

// A selector may come from a manifest that nothing has validated, so a wrong type counts as unset.
const items = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

/** A selector written as a plain map, as on a Service. */
export function mapSelector(labels: unknown): Selector {
  const map = isRecord(labels) ? labels : {};
  return Object.keys(map).map((key) => ({ key, operator: 'In', values: [String(map[key] ?? '')] }));
}

/** A Kubernetes `LabelSelector`. Undefined when it is unset, or has an operator that Kubernetes lacks. */
export function labelSelector(selector: unknown): Selector | undefined {
  if (!isRecord(selector)) return undefined;
  const terms = mapSelector(selector.matchLabels) as Term[];
  for (const expression of items(selector.matchExpressions)) {
    const [key, operator, values] = ['key', 'operator', 'values'].map((name) => dig(expression, name));
    if (!OPERATORS.includes(operator)) return undefined;
    terms.push({ key: String(key), operator: operator as Term['operator'], values: items(values).map(String) });
  }
  return terms;
}

/** A selector as flags spell it, such as `app=a,tier notin (b,c),!d`. Undefined when it is malformed. */
export function parseSelector(source: string): Selector | undefined {
  if (!source.trim()) return [];
  const terms: Term[] = [];
  for (const part of source.split(/,(?![^()]*\))/)) {
    const [, not, key, sign, value, word, list] =
      /^(!)?\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([^()]*)\))?$/.exec(part.trim()) ?? [];
    if (!key || (not && (sign || word))) return undefined;
    const values = sign ? [value ?? ''] : (list?.split(',').map((each) => each.trim()) ?? []);
    if (sign || word) terms.push({ key, operator: sign === '!=' || word === 'notin' ? 'NotIn' : 'In', values });
    else terms.push({ key, operator: not ? 'DoesNotExist' : 'Exists', values });
  }
  return terms;
}

/** A selector as `kubectl --selector` takes it. */
export function formatSelector(selector: Selector): string {
  const terms = selector.map(({ key, operator, values }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return terms.join(',');
}

function holds({ operator, values }: Term, value: string | undefined): boolean {
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

export function matches(selector: Selector, labels: StringMap): boolean {
  for (const term of selector) {
    if (!holds(term, Object.hasOwn(labels, term.key) ? String(labels[term.key] ?? '') : undefined)) return false;
  }
  return true;
}

/** Whether some set of labels matches both. */
export function intersects(first: Selector, second: Selector): boolean {
  const byKey = new Map<string, Term[]>();
  for (const term of [...first, ...second]) byKey.set(term.key, [...(byKey.get(term.key) ?? []), term]);
  // Only three sorts of value can differ in outcome: none, one that a term names, and any other.
  return [...byKey.values()].every((terms) =>
    [undefined, '\0', ...terms.flatMap((term) => term.values)].some((value) => terms.every((t) => holds(t, value))),
  );
}
