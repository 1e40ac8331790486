/** Reading, changing and comparing plain data. Nothing here changes its arguments. */
import { isDeepStrictEqual } from 'node:util';
import type { PatchOperation } from '../../imports/options';
import { type Step, valueAt } from '../cluster/migrate/setting-fields';
import { dig, isRecord } from '../core/manifest';
import { serialize } from '../serializer';

/** Equal as the API server sees it, to which a null field is an unset one. */
export const isEqual = (a: unknown, b: unknown): boolean => isDeepStrictEqual(serialize(a), serialize(b));

/** A copy with a value at some steps, or with nothing there if it is undefined. */
export function withValue<T>(root: T, [step, ...rest]: readonly Step[], value: unknown): T {
  if (step === undefined) return value as T;
  const old = valueAt(root, [step]);
  if (old === undefined && value === undefined) return root;
  const inner = withValue(old, rest, value);
  if (typeof step === 'string') {
    const entries = Object.entries({ ...(isRecord(root) && root), [step]: inner });
    return Object.fromEntries(entries.filter(([, field]) => field !== undefined)) as T;
  }
  const item = inner === undefined ? [] : [{ name: step.name, ...(isRecord(inner) && inner) }];
  const items = Array.isArray(root) ? root : [];
  return (old === undefined ? [...items, ...item] : items.flatMap((each) => (each === old ? item : [each]))) as T;
}

/** The JSON patch that makes one value of another. */
export function patchBetween(from: unknown, to: unknown, path = ''): PatchOperation[] {
  if (isEqual(from, to)) return [];
  if (from == null) return [{ op: 'add', path, value: to }];
  if (to == null) return [{ op: 'remove', path }];
  if (isRecord(from) && isRecord(to)) {
    return Object.keys({ ...from, ...to }).flatMap((key) =>
      patchBetween(dig(from, key), dig(to, key), `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
    );
  }
  if (!Array.isArray(from) || !Array.isArray(to) || !extendsList(from, to)) return [{ op: 'replace', path, value: to }];
  return [
    ...from.flatMap((item, index) => patchBetween(item, to[index], `${path}/${index}`)),
    ...to.slice(from.length).map((value): PatchOperation => ({ op: 'add', path: `${path}/-`, value })),
  ];
}

/** Whether a list starts with the items of another, which it may have changed if they have names. */
function extendsList(start: readonly unknown[], list: readonly unknown[]): boolean {
  const keyOf = (item: unknown): unknown => dig(item, 'name') ?? item;
  return start.length <= list.length && start.every((item, index) => isEqual(keyOf(item), keyOf(list[index])));
}
