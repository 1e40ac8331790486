/** What can be told of a value before install time. The more is known, the fewer guards a template needs. */
import type { Schema } from '../../../apis/schema';
import { dig, same } from '../../../core/manifest';
import * as v from '../../../values';
import { Expr } from '../../../values';
import type { Operation } from '../../../values/operations';
import { keyOf } from './keys';
import { isMap, isOp, type Path, RELEASE } from './tree';

/** The schema of a value that is never set, which any other absorbs. */
const NOTHING: Schema = Object.freeze({ title: 'Nothing' });
const UNKNOWN: Schema = {};
const STRING: Schema = { type: 'string' };
const BOOLEAN: Schema = { type: 'boolean' };
const INTEGER: Schema = { type: 'integer' };

export function fieldOf(schema: Schema, key: unknown): Schema {
  if (schema === NOTHING) return NOTHING;
  if (schema.type === 'array') return schema.items ?? UNKNOWN;
  if (typeof key === 'string') return (dig(schema.properties, key) as Schema) ?? schema.additionalProperties ?? UNKNOWN;
  return valuesOf(schema);
}

export const schemaAt = (root: Schema, path: Path): Schema => path.reduce(fieldOf, root);

/** What any value of a map is. */
export function valuesOf({ properties, additionalProperties }: Schema): Schema {
  if (!properties) return additionalProperties ?? UNKNOWN;
  return Object.values(properties).reduce(either, additionalProperties ?? NOTHING);
}

const itemsOf = (schema: Schema): Schema => (schema === NOTHING ? NOTHING : (schema.items ?? UNKNOWN));
const listOf = (items: Schema): Schema => ({ type: 'array', items });

function either(a: Schema, b: Schema): Schema {
  if (b === NOTHING || a === b) return a;
  if (a === NOTHING) return b;
  // By content, since an app's copy of this package has schemas of its own.
  if (a.type === b.type && same(a, b)) return a;
  if (!a.type || a.type !== b.type) return UNKNOWN;
  if (a.type === 'array') return listOf(either(itemsOf(a), itemsOf(b)));
  if (a.type !== 'object') return { type: a.type, ...(a.enum && b.enum && { enum: [...a.enum, ...b.enum] }) };
  const side = (schema: Schema, key: string): Schema =>
    schema.properties && !schema.additionalProperties && !Object.hasOwn(schema.properties, key)
      ? NOTHING
      : fieldOf(schema, key);
  const rest = (schema: Schema): Schema => schema.additionalProperties ?? (schema.properties ? NOTHING : UNKNOWN);
  const keys = Object.keys({ ...a.properties, ...b.properties });
  const other = either(rest(a), rest(b));
  return {
    type: 'object',
    properties: Object.fromEntries(keys.map((key) => [key, either(side(a, key), side(b, key))])),
    ...(other !== NOTHING && { additionalProperties: other }),
  };
}

const all = (schemas: readonly Schema[]): Schema => schemas.reduce(either, NOTHING);
const always = (schema: Schema) => (): Schema => schema;

/** The schema of each operation's result, from those of its arguments. */
const RESULTS: Record<Operation, (schemas: Schema[], args: readonly unknown[]) => Schema> = {
  get: ([parent = UNKNOWN], [, key]) => fieldOf(parent, key),
  orElse: all,
  when: ([, ...branches]) => all(branches),
  named: ([, value = UNKNOWN]) => value,
  unlessEmpty: all,
  isSet: always(BOOLEAN),
  eq: always(BOOLEAN),
  gt: always(BOOLEAN),
  not: always(BOOLEAN),
  and: always(BOOLEAN),
  or: always(BOOLEAN),
  matches: always(BOOLEAN),
  includes: always(BOOLEAN),
  contains: always(BOOLEAN),
  add: always(INTEGER),
  mul: always(INTEGER),
  count: always(INTEGER),
  quantity: always(INTEGER),
  text: always(STRING),
  join: always(STRING),
  replace: always(STRING),
  lastSegment: always(STRING),
  find: always(STRING),
  json: always(STRING),
  checksum: always(STRING),
  merge: (maps) => ({ ...all(maps), type: 'object', required: [] }),
  concat: (lists) => listOf(all(lists.map(itemsOf))),
  override: (lists) => listOf(all(lists.map(itemsOf))),
  unique: (lists) => listOf(all(lists.map(itemsOf))),
  flatten: ([lists = UNKNOWN]) => listOf(itemsOf(itemsOf(lists))),
  entries: ([map = UNKNOWN]) =>
    listOf({ type: 'object', properties: { key: STRING, value: valuesOf(map) }, required: ['key', 'value'] }),
  fromEntries: ([list = UNKNOWN]) => ({ type: 'object', additionalProperties: fieldOf(itemsOf(list), 'value') }),
};

/** Operations whose result may be unset. */
const OPTIONAL = new Set<Expr['op']>(['ref', 'get', 'unlessEmpty']);

const isWritten = (value: unknown): boolean => value != null && !(value instanceof Expr);
const hasContent = (value: unknown): Expr<boolean> => new Expr('isSet', [new Expr('unlessEmpty', [value])]);

/** What may be known of a value, as bits. */
const [TRUE, FALSE, SET, FILLED] = [1, 2, 4, 8];

/** What is known at one place in a template. */
export class Facts {
  constructor(
    private readonly options: Schema,
    /** What is known to hold here of each value, by `keyOf`. */
    private readonly holding: ReadonlyMap<string, number> = new Map(),
    private readonly schemas = new WeakMap<object, Schema>(),
  ) {}

  /** The facts inside an `if`. */
  assuming(condition: unknown): Facts {
    const holding = new Map(this.holding);
    const note = (value: unknown, fact: number) => holding.set(keyOf(value), (holding.get(keyOf(value)) ?? 0) | fact);
    const add = (held: unknown): void => {
      note(held, TRUE);
      if (!(held instanceof Expr)) return;
      const [first] = held.args;
      if (held.op === 'and') held.args.forEach(add);
      if (held.op === 'not') note(first, FALSE);
      if (held.op === 'not' && isOp(first, 'or')) first.args.forEach((each) => add(v.not(each as v.Condition)));
      if (held.op === 'isSet') note(first, SET);
      if (held.op === 'isSet' && isOp(first, 'unlessEmpty')) {
        note(first.args[0], FILLED);
        add(v.isSet(first.args[0]));
      }
    };
    add(condition);
    return new Facts(this.options, holding, this.schemas);
  }

  /** The facts inside a helper, which may be called from anywhere. */
  anywhere(): Facts {
    return new Facts(this.options, new Map(), this.schemas);
  }

  /** Records what the element of an `each` is, before its body is looked at. */
  enter({ args: [list, item] }: Expr): void {
    const element = itemsOf(this.schemaOf(list));
    this.schemas.set(item as Expr, element === NOTHING ? UNKNOWN : element);
  }

  schemaOf(value: unknown): Schema {
    if (typeof value !== 'object' || value === null) return this.#infer(value);
    if (!this.schemas.has(value)) this.schemas.set(value, this.#infer(value));
    return this.schemas.get(value) as Schema;
  }

  #infer(value: unknown): Schema {
    if (value == null) return NOTHING;
    if (Array.isArray(value)) return listOf(all(value.map((item) => this.schemaOf(item))));
    if (isMap(value)) {
      const fields = Object.entries(value).map(([key, field]) => [key, this.schemaOf(field)] as const);
      return { type: 'object', properties: Object.fromEntries(fields) };
    }
    if (!(value instanceof Expr)) {
      return { type: Number.isInteger(value) ? 'integer' : (typeof value as 'string'), enum: [value as string] };
    }
    const { op, args } = value;
    if (op === 'ref') return args[0] === RELEASE ? { ...STRING, minLength: 1 } : schemaAt(this.options, args as Path);
    if (op === 'item') return UNKNOWN;
    if (op === 'each') return (this.enter(value), listOf(this.schemaOf(args[2])));
    const schemas = args.map((argument) => this.schemaOf(argument));
    return RESULTS[op](schemas, args);
  }

  typeOf(value: unknown): Schema['type'] {
    // What is written out shows its type, and a CRD has much of that.
    if (Array.isArray(value) || isMap(value)) return Array.isArray(value) ? 'array' : 'object';
    return isOp(value, 'named') ? this.typeOf(value.args[1]) : this.schemaOf(value).type;
  }

  /** A condition, without the parts that are decided here. */
  decide(condition: unknown): v.Val<boolean> {
    if (!(condition instanceof Expr)) return condition === true;
    if (this.#knows(condition, TRUE)) return true;
    if (this.#knows(condition, FALSE)) return false;
    const { op, args } = condition;
    if (op === 'isSet') {
      const present = this.presence(args[0]);
      return keyOf(present) === keyOf(condition) ? condition : this.decide(present);
    }
    if (op === 'not') return negate(this.decide(args[0]));
    if (op === 'and' || op === 'or') {
      const combined = combine(op, args.map(this.decide, this));
      return this.#knows(combined, TRUE) || combined;
    }
    return condition;
  }

  /** When a value is set. */
  presence(value: unknown): v.Val<boolean> {
    if (!(value instanceof Expr)) return value != null;
    const { op, args } = value;
    const [first, second, third] = args;
    if (this.#knows(value, SET)) return true;
    if (op === 'when') return this.#branches(first, second, third, (facts, branch) => facts.presence(branch));
    if (op === 'orElse') return combine('or', [this.presence(first), this.presence(second)]);
    if (op === 'named') return this.presence(second) === true || new Expr('isSet', [value]);
    if (op === 'unlessEmpty') return this.content(first);
    if (op === 'ref' && first === RELEASE) return true;
    if (op === 'get' && this.presence(first) === true && this.#surelyHas(first, second)) return true;
    return !OPTIONAL.has(op) || new Expr('isSet', [value]);
  }

  /** When a map, list or string holds something. */
  content(value: unknown): v.Val<boolean> {
    if (!(value instanceof Expr)) {
      if (typeof value !== 'object' || value === null) return typeof value === 'string' && value !== '';
      const parts = Object.values(value);
      return parts.some(isWritten) || combine('or', parts.map(this.presence, this));
    }
    const { op, args } = value;
    const [first, second, third] = args;
    if (this.#knows(value, FILLED)) return true;
    if (['merge', 'concat', 'override', 'unique', 'entries', 'unlessEmpty'].includes(op)) {
      return combine('or', args.map(this.content, this));
    }
    if (op === 'when') return this.#branches(first, second, third, (facts, branch) => facts.content(branch));
    if (op === 'named') return this.content(second) === true || hasContent(value);
    if (op === 'each' && (this.enter(value), this.presence(third) === true)) return this.content(first);
    return (op === 'text' && args.some((part) => typeof part === 'string' && part !== '')) || hasContent(value);
  }

  /** Whether Go takes the value for true whenever it is set, so that `with` and `default` can be used on it. */
  isSolid(value: unknown): boolean {
    if (!(value instanceof Expr))
      return value == null || (typeof value === 'object' ? this.content(value) === true : !!value);
    const { op, args } = value;
    if (op === 'unlessEmpty') return true;
    if (op === 'orElse') return args.every(this.isSolid, this);
    if (op === 'when' || op === 'named') return args.slice(1).every(this.isSolid, this);
    const { type, pattern, enum: members, minLength, minimum = 0, minItems } = this.schemaOf(value);
    if (members) return members.every(Boolean);
    if (type === 'string' && pattern !== undefined) return !new RegExp(pattern.replace('(?i)', '')).test('');
    return Boolean(minLength || minItems || (type === 'integer' && minimum > 0)) || this.content(value) === true;
  }

  #knows(value: unknown, fact: number): boolean {
    return this.holding.size > 0 && ((this.holding.get(keyOf(value)) ?? 0) & fact) !== 0;
  }

  #surelyHas(parent: unknown, key: unknown): boolean {
    if (typeof key === 'string') {
      const schema = this.schemaOf(parent);
      return schema.required?.includes(key) === true && fieldOf(schema, key).default === undefined;
    }
    const choices = this.presence(key) === true ? this.schemaOf(key).enum : undefined;
    return isMap(parent) && choices?.every((choice) => this.presence(dig(parent, String(choice))) === true) === true;
  }

  #branches(
    test: unknown,
    then: unknown,
    otherwise: unknown,
    ask: (facts: Facts, branch: unknown) => v.Val<boolean>,
  ): v.Val<boolean> {
    const condition = this.decide(test);
    const [yes, no] = [ask(this.assuming(condition), then), ask(this.assuming(negate(condition)), otherwise)];
    if (yes === true) return combine('or', [condition, no]);
    if (no === true) return combine('or', [negate(condition), yes]);
    return combine('or', [combine('and', [condition, yes]), combine('and', [negate(condition), no])]);
  }
}

export function negate(condition: v.Val<boolean>): v.Val<boolean> {
  return isOp(condition, 'not') ? (condition.args[0] as Expr<boolean>) : v.not(condition);
}

/** `and` or `or`, flat and with each operand once. The result is fit only to be tested: it may be unset. */
export function combine(op: 'and' | 'or', conditions: readonly unknown[]): v.Val<boolean> {
  if (op === 'or' && conditions.includes(true)) return true;
  const flat = conditions.flatMap((condition) => (isOp(condition, op) ? condition.args : [condition]));
  const distinct = new Map(flat.map((each) => [keyOf(each), each as v.Condition]));
  if (flat.some((each) => isOp(each, 'not') && distinct.has(keyOf(each.args[0])))) return op === 'or';
  const result = v[op](...distinct.values());
  return result instanceof Expr && result.args.length === 1 ? (result.args[0] as Expr<boolean>) : result;
}
