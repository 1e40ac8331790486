import { type ApiObject, type IResolver, ResolutionContext } from 'cdk8s';
import { isPlain, setOwn } from '../core/manifest';
import { isShared } from './shared';

/** The user's resolvers, and the object that they are resolving. */
export interface Resolving {
  readonly object: ApiObject;
  readonly resolvers: readonly IResolver[];
}

/** What a `Lazy`, a date or a generated union class such as `Quantity` stands for. */
function unwrap(value: object): unknown {
  const wrapper = value as { produce?: () => unknown; toISOString?: () => string; value?: unknown };
  if (typeof wrapper.produce === 'function') return wrapper.produce();
  if (typeof wrapper.toISOString === 'function') return wrapper.toISOString();
  const keys = Object.keys(value);
  if (keys.length === 1 && keys[0] === 'value') return wrapper.value;
  return { ...value };
}

/** The order in which cdk8s writes a map's keys. */
export function sortedKeys(map: object): string[] {
  return Object.keys(map).sort();
}

/**
 * A plain copy with tokens resolved, keys sorted and unset fields left out. It differs from cdk8s's own only where that
 * loses data or throws: on class instances, dates, objects from another realm and a key named `constructor`.
 */
export function serialize(value: unknown, resolving?: Resolving): unknown {
  return copy(value, false, resolving, []);
}

const NO_PATH: string[] = [];

/** As `serialize` with no resolvers, but shared parts are not copied, so the result is only for reading. */
export function serializeSharing(value: unknown): unknown {
  return copy(value, true, undefined, NO_PATH);
}

function copy(value: unknown, sharing: boolean, resolving: Resolving | undefined, key: string[]): unknown {
  if (value == null) return value;
  if (resolving) {
    const context = new ResolutionContext(resolving.object, key, value);
    for (const resolver of resolving.resolvers) {
      resolver.resolve(context);
      if (context.replaced) return copy(context.replacedValue, sharing, resolving, key);
    }
  }
  if (typeof value !== 'object' || (sharing && isShared(value))) return value;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (let index = 0; index < value.length; index++) {
      const item = copy(value[index], sharing, resolving, resolving ? [...key, String(index)] : key);
      if (item !== undefined) items.push(item);
    }
    // A list that has grown keeps room for more, which adds up in a large stack.
    return items.slice();
  }
  const fields = value as Record<string, unknown>;
  if (typeof fields.resolve === 'function') return copy(fields.resolve(), sharing, resolving, key);
  if (!isPlain(value)) return copy(unwrap(value), sharing, resolving, key);

  const map: Record<string, unknown> = {};
  for (const name of sortedKeys(fields)) {
    const field = copy(fields[name], sharing, resolving, resolving ? [...key, name] : key);
    if (field != null) setOwn(map, name, field);
  }
  return map;
}
