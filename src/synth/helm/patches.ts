/** Carries what an app did to a component's object, with JSON patches, added labels or resolvers, into its template. */
import { dig, isRecord, same } from '../../core/manifest';
import { Expr } from '../../values';
import { prune } from '../../values/operations';
import { isKnown } from './template/keys';
import { isMap, isOp, type Path, refsOf } from './template/tree';

/** A part's manifest with the app's changes, and the options which those changes leave without effect. */
export interface Patched {
  readonly manifest: unknown;
  readonly covered: readonly Path[];
}

/** What a value comes to for some options. The result may have entries that are unset. */
export type Compute = (value: unknown) => unknown;

/** Whether a value comes to the wanted data, once what is unset is left out. It copies nothing, which suits a CRD. */
export function comesTo(open: unknown, wanted: unknown, compute: Compute): boolean {
  const value = open instanceof Expr ? compute(open) : open;
  if (typeof value !== 'object' || value === null) return (value ?? undefined) === wanted;
  const isList = Array.isArray(value);
  if (typeof wanted !== 'object' || wanted === null || isList !== Array.isArray(wanted)) return false;
  let count = 0;
  for (const key of Object.keys(value)) {
    const part: unknown = value[key as keyof object];
    const set = part instanceof Expr ? compute(part) : part;
    if (set == null) continue;
    const place = (isList ? count : key) as keyof object;
    if (!Object.hasOwn(wanted, place) || !comesTo(set, wanted[place], compute)) return false;
    count++;
  }
  return count === Object.keys(wanted).length;
}

/** Makes `draft` come to `actual` for these options, and leaves as much of it open as that allows. */
export function withPatches(draft: unknown, actual: unknown, compute: Compute): Patched {
  const valueOf = (value: unknown): unknown => prune(compute(value));
  const covered: Path[] = [];

  const visit = (open: unknown, wanted: unknown, key?: string): unknown => {
    if (comesTo(open, wanted, compute)) return open;
    if (isKnown(open)) return wanted;
    if (isMap(open) && isRecord(wanted)) {
      const keys = Object.keys({ ...open, ...wanted });
      return Object.fromEntries(keys.map((key) => [key, visit(dig(open, key), dig(wanted, key), key)]));
    }
    if (Array.isArray(open) && Array.isArray(wanted)) return list(open, wanted);
    if (isOp(open, 'unlessEmpty') && isOp(open.args[0], 'override') && Array.isArray(wanted)) {
      return new Expr('unlessEmpty', [visit(open.args[0], wanted)]);
    }
    const current = valueOf(open);
    // A patch that sets an unset field replaces whatever an option would put there. `addAnnotation` adds to it.
    const before = key === 'annotations' ? (current ?? {}) : current;
    return extended(open, before, wanted) ?? (covered.push(...refsOf(open)), wanted);
  };

  /** Pairs the elements that are set with those wanted. What is alike at either end stays where it is. */
  const list = (open: readonly unknown[], wanted: readonly unknown[]): unknown[] => {
    const set = open.flatMap((item, index) => (valueOf(item) === undefined ? [] : [index]));
    const partners = pair(
      set.map((index) => valueOf(open[index])),
      wanted,
    );
    const result: unknown[] = [];
    let next = 0;
    for (const [index, item] of open.entries()) {
      const partner = partners[set.indexOf(index)];
      if (!set.includes(index)) result.push(item);
      else if (partner === undefined) covered.push(...refsOf(item));
      else {
        result.push(...wanted.slice(next, partner), visit(item, wanted[partner]));
        next = partner + 1;
      }
    }
    return [...result, ...wanted.slice(next)];
  };

  return { manifest: visit(draft, actual), covered };
}

/** For each element, the index of the wanted one that it has become, rising. */
function pair(current: readonly unknown[], wanted: readonly unknown[]): (number | undefined)[] {
  const alike = (a: unknown, b: unknown): boolean =>
    same(a, b) || (dig(a, 'name') !== undefined && dig(a, 'name') === dig(b, 'name'));
  if (current.length === wanted.length) return current.map((_, index) => index);
  let next = 0;
  return current.map((item) => {
    const found = wanted.findIndex((other, index) => index >= next && alike(item, other));
    if (found < 0) return undefined;
    next = found + 1;
    return found;
  });
}

/** A patch that only adds keys to a map, or elements to the end of a list, takes nothing from the options. */
function extended(open: unknown, current: unknown, wanted: unknown): Expr | undefined {
  if (isRecord(wanted) && isRecord(current)) {
    if (!Object.keys(current).every((key) => same(dig(current, key), dig(wanted, key)))) return undefined;
    const added = Object.entries(wanted).filter(([key]) => !Object.hasOwn(current, key));
    return new Expr('merge', [open, Object.fromEntries(added)]);
  }
  if (!Array.isArray(wanted) || !Array.isArray(current) || !same(current, wanted.slice(0, current.length))) {
    return undefined;
  }
  return new Expr('concat', [open, wanted.slice(current.length)]);
}
