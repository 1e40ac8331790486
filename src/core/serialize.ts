import { type ApiObject, type IResolver, ResolutionContext } from 'cdk8s';

/** The user's resolvers, and the object that they are resolving. */
export interface Resolving {
  readonly object: ApiObject;
  readonly resolvers: readonly IResolver[];
}

/** By prototype depth, not identity: an object from another realm, as in jest, is plain too. */
function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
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

/**
 * A plain copy with tokens resolved, keys sorted and unset fields left out. It differs from cdk8s's own only where that
 * loses data or throws: on class instances, dates, objects from another realm and a key named `constructor`.
 */
export function serialize(value: unknown, resolving?: Resolving, key: string[] = []): unknown {
  if (value == null) return value;
  if (resolving) {
    const context = new ResolutionContext(resolving.object, key, value);
    for (const resolver of resolving.resolvers) {
      resolver.resolve(context);
      if (context.replaced) return serialize(context.replacedValue, resolving, key);
    }
  }
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (let index = 0; index < value.length; index++) {
      const item = serialize(value[index], resolving, resolving ? [...key, String(index)] : key);
      if (item !== undefined) items.push(item);
    }
    return items;
  }
  const fields = value as Record<string, unknown>;
  if (typeof fields.resolve === 'function') return serialize(fields.resolve(), resolving, key);
  if (!isPlain(value)) return serialize(unwrap(value), resolving, key);

  const copy: Record<string, unknown> = {};
  for (const name of Object.keys(fields).sort()) {
    const field = serialize(fields[name], resolving, resolving ? [...key, name] : key);
    if (field == null) continue;
    // Assigning to this one name would set the prototype.
    if (name === '__proto__') Object.defineProperty(copy, name, { value: field, enumerable: true, writable: true });
    else copy[name] = field;
  }
  return copy;
}
