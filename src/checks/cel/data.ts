import type { Schema } from '../../apis/schema';
import type { Fields } from '../lib/fields';
import { parseDuration, parseTime } from '../lib/go';
import { fieldSchema } from '../schema/fault';
import { fail, Mapping, Opaque, unordered, Unsupported, type Value } from './values';

const ESCAPES: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

/** The field that a rule means by `__namespace__` or `redis__dash__cached`. */
function unescape(name: string): string {
  return name.includes('__')
    ? name.replace(/__([a-z]+)__/g, (_match, word: string) =>
        Object.hasOwn(ESCAPES, word) ? (ESCAPES[word] as string) : word,
      )
    : name;
}

/** Part of a resource. Fields are converted when a rule reads them. */
class JsonMapping extends Mapping {
  constructor(
    private readonly fields: Fields,
    private readonly schema: Schema,
  ) {
    super();
  }

  keys(): readonly Value[] {
    return Object.keys(this.fields).filter((key) => !this.schema.properties || this.fields[key] !== null);
  }

  get(key: Value): Value | undefined {
    if (typeof key !== 'string') return undefined;
    const isObject = this.schema.properties !== undefined;
    const name = isObject && !Object.hasOwn(this.fields, key) ? unescape(key) : key;
    if (!Object.hasOwn(this.fields, name) || (isObject && this.fields[name] === null)) return undefined;
    return fromJson(this.fields[name], fieldSchema(this.schema, name) ?? {});
  }
}

function fromString(value: string, format: string | undefined): Value {
  if (format === 'byte') return Buffer.from(value, 'base64');
  if (format !== 'duration' && format !== 'date' && format !== 'date-time') return value;
  const parsed =
    format === 'duration' ? parseDuration(value) : parseTime(format === 'date' ? `${value}T00:00:00Z` : value);
  if (parsed !== undefined) return new Opaque(format === 'duration' ? 'duration' : 'timestamp', parsed);
  if (format === 'duration') throw new Unsupported(`the duration ${value} is not in Go's notation`);
  return fail(`invalid ${format} ${value}`);
}

/** A decoded value as the API server shows it to a rule: typed by its schema. */
export function fromJson(value: unknown, schema: Schema): Value {
  if (typeof value === 'string') return fromString(value, schema.format);
  if (typeof value === 'number') return schema.type !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value as Value;
  if (!Array.isArray(value)) return new JsonMapping(value as Fields, schema);

  const list = value.map((item) => fromJson(item, schema.items ?? {}));
  const { 'x-kubernetes-list-type': type, 'x-kubernetes-list-map-keys': keys = [] } = schema;
  if (type === 'set') unordered.set(list, (item) => item);
  if (type === 'map')
    unordered.set(list, (item) => keys.map((key) => (item instanceof Mapping && item.get(key)) || null));
  return list;
}
