/** Compiles values to Go template pipelines. Unset is nil, and no map or list that a pipeline makes holds a nil. */
import * as v from '../../../values';
import { Expr } from '../../../values';
import type { Operation } from '../../../values/operations';
import { negate } from './facts';
import { action, call, constant, IDENTIFIER, operand } from './go';
import type { Scope } from './scope';
import { isMap, isOp, isStructured, type Path, RELEASE, weightOf } from './tree';

type Compile = (scope: Scope, args: readonly unknown[], self: Expr) => string;

const HEAVY = 12;

/** A pipeline that comes to the value. */
export function pipeline(scope: Scope, value: unknown): string {
  // A large map or list reads better as YAML, in a helper, than as calls of `dict`.
  if (isStructured(value) && !isOp(value, 'named') && v.isDeferred(value) && weightOf(value) > HEAVY) {
    const helper = scope.helperFor(new Expr('named', [`${scope.subject}.${nameOf(value)}`, value]));
    if (helper) return helper.value;
  }
  if (value instanceof Expr) return operandOf(scope, value);
  if (typeof value !== 'object' || value === null) return constant(value);
  const fields = Object.entries(value).filter(([, field]) => field != null);
  const whole = fields.every(([, field]) => scope.facts.presence(field) === true);
  if (Array.isArray(value)) {
    const list = call('list', ...fields.map(([, item]) => pipeline(scope, item)));
    return whole ? list : call('without', list, 'nil');
  }
  const dict = call('dict', ...fields.flatMap(([key, field]) => [constant(key), pipeline(scope, field)]));
  return whole ? dict : `${scope.library('merge', call('list', dict))} | fromJson`;
}

/** A pipeline that comes to the value, spelled out even if it is long. */
export const spelledOut = (scope: Scope, value: Expr): string => COMPILERS[value.op](scope, value.args, value);

/** How long a pipeline may grow before it gets a variable. */
const LONG = 70;
const DECLARED = new Set<Expr['op']>([
  'orElse',
  'when',
  'add',
  'mul',
  'quantity',
  'merge',
  'concat',
  'each',
  'flatten',
  'entries',
]);

function operandOf(scope: Scope, value: Expr): string {
  const isNamed = value.op === 'named' && !scope.helperFor(value);
  if (!isNamed && !DECLARED.has(value.op)) return spelledOut(scope, value);
  const inner = isNamed && value.args[1] instanceof Expr ? value.args[1] : value;
  return (
    scope.declare(value, nameOf(value), isNamed ? LONG / 2 : LONG, (top) => spelledOut(top, inner)) ??
    spelledOut(scope, value)
  );
}

/** A variable is named as the component names the value, or else after the option that it starts from. */
function nameOf(value: unknown): string {
  const words = (each: unknown): unknown[] | undefined => {
    if (!(each instanceof Expr))
      return typeof each === 'object' && each !== null ? firstWords(Object.values(each)) : undefined;
    const { op, args } = each;
    if (op === 'named') return String(args[0]).split('.').slice(-1);
    if (op === 'ref') return args.slice(/^(enabled|name|type)$/.test(String(args.at(-1))) ? -2 : -1);
    if (op === 'get' && typeof args[1] === 'string') return [...(words(args[0]) ?? []).slice(-1), args[1]];
    return words(op === 'when' ? [args[1], args[2], args[0]] : args);
  };
  const firstWords = (parts: readonly unknown[]): unknown[] | undefined => {
    for (const part of parts) {
      const found = words(part);
      if (found) return found;
    }
    return undefined;
  };
  const suffix = { add: 'sum', mul: 'product', quantity: 'amount', entries: 'entries', each: 'list', when: 'choice' }[
    value instanceof Expr ? (value.op as string) : ''
  ];
  const name = [...(words(value) ?? ['value']), suffix].filter(Boolean).join(' ').trim();
  return name.replace(/[^A-Za-z0-9]+(.?)/g, (_, next: string) => next.toUpperCase());
}

/** A pipeline that Go takes for true exactly when the value is `true`. */
export function test(scope: Scope, value: unknown): string {
  const condition = scope.facts.decide(value);
  if (!(condition instanceof Expr)) return String(condition);
  const { op, args } = condition;
  const [first, second] = args;
  if (op === 'and' || op === 'or') return call(op, ...args.map((each) => test(scope, each)));
  if (op === 'not') return opposite(test(scope, first));
  if (op === 'isSet' && isOp(first, 'unlessEmpty')) return pipeline(scope, first.args[0]);
  if (op === 'isSet') {
    return scope.facts.isSolid(first) ? pipeline(scope, first) : call('ne', pipeline(scope, first), 'nil');
  }
  if (scope.facts.typeOf(condition) !== 'boolean') return call('deepEqual', pipeline(scope, condition), 'true');
  if (op === 'named') return scope.helperFor(condition)?.include ?? pipeline(scope, condition);
  if (op === 'orElse' && second instanceof Expr) {
    const fallback = call('and', call('ne', pipeline(scope, first), 'false'), test(scope, second));
    return call('or', test(scope, first), fallback);
  }
  if (op === 'orElse') {
    return second === true ? call('ne', pipeline(scope, first), 'false') : test(scope, first);
  }
  return pipeline(scope, condition);
}

/** Whether a test is a single call of one of these functions. */
const isCallOf = (names: string, code: string): boolean => new RegExp(`^(${names}) `).test(code) && !piped(code);

function piped(code: string): boolean {
  // With its spaces gone and its bars as spaces, a pipeline needs parentheses only for a bar at the top.
  const bars = code.replace(/"(?:[^"\\]|\\.)*"| /g, '').replaceAll('|', ' ');
  return operand(bars) !== bars;
}

function opposite(code: string): string {
  if (!isCallOf('eq|ne', code)) return call('not', code);
  return (code.startsWith('eq') ? 'ne' : 'eq') + code.slice(2);
}

/** A test as a real boolean. */
function truth(scope: Scope, value: unknown): string {
  const code = test(scope, value);
  if (isCallOf('include', code)) return call('eq', code, '"true"');
  const exact = code === 'true' || code === 'false' || isCallOf('eq|ne|gt|not|has|hasKey|regexMatch|deepEqual', code);
  return exact ? code : call('not', call('empty', code));
}

const isUnset = (scope: Scope, value: unknown): string => call('eq', pipeline(scope, value), 'nil');

function orEmpty(scope: Scope, value: unknown, empty: string): string {
  if (value == null) return empty;
  const inner = isOp(value, 'unlessEmpty') ? value.args[0] : value;
  return pipeline(scope, inner) + (scope.facts.presence(inner) === true ? '' : ` | default ${empty}`);
}

export const asList = (scope: Scope, value: unknown): string => orEmpty(scope, value, 'list');
export const asMap = (scope: Scope, value: unknown): string => orEmpty(scope, value, 'dict');

/** Helm reads a number as a float from a file and as an integer from `--set`. Nil becomes 0. */
export function asInteger(scope: Scope, value: unknown, compile = operandOf): string {
  if (!(value instanceof Expr)) return constant(value ?? 0);
  const code = compile(scope, value);
  return ['add', 'mul', 'count', 'quantity'].includes(value.op) || code.endsWith('| int64') ? code : `${code} | int64`;
}

/** A scalar as a string, which is empty when it is unset. */
export function asText(scope: Scope, value: unknown): string {
  if (!(value instanceof Expr)) return constant(String(value ?? ''));
  const type = scope.facts.typeOf(value);
  if (type === 'string') return orEmpty(scope, value, '""');
  if (scope.facts.presence(value) === true && (type === 'integer' || type === 'boolean')) {
    return `${type === 'integer' ? asInteger(scope, value) : pipeline(scope, value)} | toString`;
  }
  return scope.library('text', pipeline(scope, value));
}

function field(code: string, key: string, mayBeNil: boolean): string {
  if (!IDENTIFIER.test(key)) return call('index', mayBeNil ? `${code} | default dict` : code, constant(key));
  // Only on something in parentheses is a field of nil no error.
  const chains = /^[$.(]/.test(code) && operand(code) === code && !mayBeNil;
  return `${chains ? code : `(${code})`}.${key}`;
}

function reference(scope: Scope, path: Path): string {
  const root = scope.root === '$' ? '$' : '';
  if (path[0] === RELEASE) return root + path.join('.');
  const step = (code: string, key: string, index: number): string =>
    field(code, key, index > 0 && !scope.helpers.isSection(path.slice(0, index)));
  return path.reduce(step, `${root}.Values`);
}

function get(scope: Scope, [parent, key]: readonly unknown[]): string {
  if (typeof key === 'number') return `${asList(scope, parent)}${' | rest'.repeat(key)} | first`;
  const code = pipeline(scope, parent);
  const sure = scope.facts.typeOf(parent) === 'object';
  const map = sure ? code : call('ternary', code, 'dict', call('kindIs', '"map"', code));
  const mayBeNil = sure && scope.facts.presence(parent) !== true;
  if (typeof key === 'string') return field(map, key, mayBeNil);
  return call('index', mayBeNil ? `${map} | default dict` : map, asText(scope, key));
}

/** Builds a list or a map in a variable, with a loop that runs first. */
function collect(scope: Scope, self: Expr, empty: string, range: string, body: (result: string) => string[]): string {
  const result = scope.variable(nameOf(self));
  scope.prelude.push(action(`${result} := ${empty}`), action(`range ${range}`), ...body(result), action('end'));
  return result;
}

const append = (list: string, item: string): string => action(`${list} = ${call('append', list, item)}`);

function each(scope: Scope, [list, , body]: readonly unknown[], self: Expr): string {
  const [inner, item] = scope.inside(self);
  return collect(scope, self, 'list', `${item} := ${asRange(scope, list)}`, (result) => {
    const present = inner.facts.presence(body);
    if (present === false) return [];
    const [guard, before] = inner.capture((at) => test(at, present));
    const [code, prelude] = inner.assuming(present).capture((at) => pipeline(at, body));
    const lines = [...prelude, append(result, code)];
    return present === true ? lines : [...before, action(`if ${guard}`), ...lines, action('end')];
  });
}

/** What to `range` over or to open with `with`. Both take nil and empty alike. */
export function asRange(scope: Scope, value: unknown): string {
  if (isOp(value, 'unlessEmpty')) return asRange(scope, value.args[0]);
  return value == null ? 'list' : pipeline(scope, value);
}

function text(scope: Scope, parts: readonly unknown[]): string {
  const open = parts.filter((part) => part instanceof Expr);
  if (parts.length === 1) return asText(scope, parts[0]);
  const format = parts.map((part) => (part instanceof Expr ? '%s' : String(part ?? '').replaceAll('%', '%%')));
  return call('printf', constant(format.join('')), ...open.map((part) => asText(scope, part)));
}

function mayHold(scope: Scope, value: unknown, needle: string): boolean {
  if (isOp(value, 'text') && needle.length === 1) return value.args.some((part) => mayHold(scope, part, needle));
  const { type, enum: members } = scope.facts.schemaOf(value);
  if (members) return members.some((member) => String(member).includes(needle));
  return type === 'integer' || type === 'boolean' ? /^[-\w]+$/.test(needle) : true;
}

const areText = (scope: Scope, list: unknown): boolean => scope.facts.schemaOf(list).items?.type === 'string';

/** A list in which equal numbers are of one Go type. */
const comparable = (scope: Scope, list: unknown): string =>
  asList(scope, list) + (areText(scope, list) ? '' : ' | toJson | fromJsonArray');

function equal(scope: Scope, args: readonly unknown[]): string {
  const [a, b] = args.map((each) => scope.facts.typeOf(each));
  if (a === b && (a === 'string' || a === 'boolean')) return call('eq', ...args.map((each) => pipeline(scope, each)));
  const numbers = a === b && a === 'integer' && args.every((each) => scope.facts.presence(each) === true);
  return call('eq', ...args.map((each) => (numbers ? asInteger(scope, each) : call('toJson', pipeline(scope, each)))));
}

function orElse(scope: Scope, [value, fallback]: readonly unknown[]): string {
  const present = scope.facts.presence(value);
  if (!(present instanceof Expr)) return pipeline(scope, present ? value : fallback);
  const otherwise = pipeline(scope, fallback);
  if (scope.facts.isSolid(value)) return `${asRange(scope, value)} | ${call('default', otherwise)}`;
  return call('ternary', otherwise, pipeline(scope, value), isUnset(scope, value));
}

function when(scope: Scope, [condition, then, otherwise]: readonly unknown[]): string {
  const decided = scope.facts.decide(condition);
  if (!(decided instanceof Expr)) return pipeline(scope, decided ? then : otherwise);
  // Go computes both branches, so neither may count on the condition.
  return call('ternary', pipeline(scope, then), pipeline(scope, otherwise), truth(scope, decided));
}

const asBoolean: Compile = (scope, _, self) => truth(scope, self);
const onIntegers =
  (name: string): Compile =>
  (scope, args) =>
    // Helm's arithmetic converts for itself, and Go's comparisons do not.
    call(name, ...args.map((each) => (name === 'gt' || each == null ? asInteger(scope, each) : pipeline(scope, each))));
const listOf = (scope: Scope, args: readonly unknown[]): string =>
  call('list', ...args.map((each) => pipeline(scope, each)));

const COMPILERS: Record<Operation | 'ref' | 'each' | 'item', Compile> = {
  ref: (scope, path) => reference(scope, path as Path),
  item: (scope, _, self) => scope.items.get(self) as string,
  each,
  get,
  orElse,
  when,
  named: (scope, [, value], self) => scope.helperFor(self)?.value ?? pipeline(scope, value),
  isSet: asBoolean,
  not: (scope, [condition]) => truth(scope, negate(scope.facts.decide(condition))),
  and: asBoolean,
  or: asBoolean,
  unlessEmpty: (scope, [value]) => `${asRange(scope, value)} | default nil`,
  eq: equal,
  gt: onIntegers('gt'),
  add: onIntegers('add'),
  mul: onIntegers('mul'),
  quantity: (scope, [amount, unit]) =>
    `${scope.library('quantity', call('list', pipeline(scope, amount), constant(unit)))} | int64`,
  count: (scope, [value]) => call('len', asList(scope, value)),
  text,
  join: (scope, [list, separator]) => {
    const texts = areText(scope, list) ? list : v.each(list as Expr<string[]>, (item) => v.text`${item}`);
    return `${asList(scope, texts)} | join ${constant(separator)}`;
  },
  replace: (scope, [value, from, to]) =>
    asText(scope, value) +
    (mayHold(scope, value, from as string) ? ` | replace ${constant(from)} ${constant(to)}` : ''),
  lastSegment: (scope, [value]) => `${asText(scope, value)} | splitList "/" | last`,
  matches: (scope, [value, pattern]) => call('regexMatch', constant(pattern), asText(scope, value)),
  find: (scope, [value, pattern]) => call('regexFind', constant(pattern), asText(scope, value)),
  contains: (scope, [value, part]) => call('contains', asText(scope, part), asText(scope, value)),
  json: (scope, [value]) =>
    call('toRawJson', scope.facts.presence(value) === true ? asRange(scope, value) : pipeline(scope, value)),
  checksum: (scope, [value]) =>
    `${scope.facts.typeOf(value) === 'string' ? asText(scope, value) : call('toJson', pipeline(scope, value))} | sha256sum`,
  merge: (scope, maps) => {
    const loose = (map: unknown): string =>
      isMap(map)
        ? call('dict', ...Object.entries(map).flatMap(([key, each]) => [constant(key), pipeline(scope, each)]))
        : pipeline(scope, map);
    return `${scope.library('merge', call('list', ...maps.map(loose)))} | fromJson`;
  },
  // Of empty lists, Helm's concat makes a nil.
  concat: (scope, lists) => `${call('concat', ...lists.map((list) => asList(scope, list)))} | default list`,
  flatten: (scope, [lists], self) =>
    collect(scope, self, 'list', asRange(scope, lists), (result) => [
      action(`${result} = concat ${result} . | default list`),
    ]),
  unique: (scope, [list]) => `${comparable(scope, list)} | uniq`,
  includes: (scope, [list, item]) => {
    const code = pipeline(scope, item);
    const sought =
      scope.facts.typeOf(item) === 'string' ? code : `${call('list', code)} | toJson | fromJsonArray | first`;
    return call('has', sought, comparable(scope, list));
  },
  entries: (scope, [map], self) =>
    collect(scope, self, 'list', `$key, $value := ${asRange(scope, map)}`, (result) => [
      append(result, 'dict "key" $key "value" $value'),
    ]),
  fromEntries: (scope, [list], self) =>
    collect(scope, self, 'dict', asRange(scope, list), (result) => [
      `{{- if eq .value nil }}{{ $_ := unset ${result} .key }}{{ else }}{{ $_ := set ${result} .key .value }}{{ end }}`,
    ]),
  override: (scope, lists) => `${scope.library('override', listOf(scope, lists))} | fromJsonArray`,
};
