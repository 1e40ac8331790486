/** Writes values as YAML, the way that one would by hand: what is known stands as it is, and actions fill in the rest. */
import { setOwn } from '../../../core/manifest';
import * as v from '../../../values';
import { Expr } from '../../../values';
import { toYaml } from '../../yaml/emit';
import { combine, negate, valuesOf } from './facts';
import { action, call, constant, escaped, folded, indented, NO_VALUE, operand, verbatim } from './go';
import { isKnown } from './keys';
import { asInteger, asMap, asRange, spelledOut, test } from './pipeline';
import type { Scope } from './scope';
import { holdsText, isMap, isOp, isProse, isStructured, usesOuterItem } from './tree';

/** A key of a map, or undefined for an element of a list. */
type Key = string | undefined;
type Lines = string[];
type Body = (scope: Scope) => Lines;

const headOf = (key: Key): string => (key === undefined ? '-' : `${verbatim(spell(key))}:`);
const spell = (text: string): string => (/\n|<no value>/.test(text) ? flow(text) : toYaml(text).trimEnd());
const flow = (value: unknown): string => escaped(JSON.stringify(value));

/** A line that ends in a pipeline, after the statements which that needs. */
function line(scope: Scope, indent: string, write: (scope: Scope) => string): Lines {
  const [text, prelude] = scope.capture(write);
  return indented([...prelude, text], indent);
}

/** `if`, with an `else` when there is something in it. */
export function branch(
  scope: Scope,
  indent: string,
  condition: unknown,
  then: Body,
  otherwise: Body = () => [],
): Lines {
  const decided = scope.facts.decide(condition);
  if (!(decided instanceof Expr)) return (decided ? then : otherwise)(scope);
  const [yes, no] = [then(scope.assuming(decided)), otherwise(scope.assuming(negate(decided)))];
  if (yes.length + no.length === 0) return [];
  const head = line(scope, indent, (at) =>
    action(`if ${folded(test(at, yes.length > 0 ? decided : negate(decided)), indent)}`),
  );
  const chained = yes.length > 0 && conditionals.has(no);
  const rest = chained
    ? no.with(0, (no[0] as string).replace('{{- if', '{{- else if'))
    : [...(yes.length > 0 && no.length > 0 ? [indent + action('else')] : []), ...no, indent + action('end')];
  const lines = [...head, ...yes, ...rest];
  if (head.length === 1) conditionals.set(lines, yes.length === 0 || no.length === 0);
  return lines;
}

/** Lines that are one `if` and nothing else, and so can follow an `else` directly. True when they have no `else`. */
const conditionals = new WeakMap<Lines, boolean>();

/** Entries one after another, with neighbours that have the same condition under one `if`. */
function together(entries: readonly Lines[]): Lines {
  const written = entries.filter((lines) => lines.length > 0);
  const joins = (a: Lines = [], b: Lines = []): boolean =>
    conditionals.get(a) === true && conditionals.get(b) === true && a[0] === b[0];
  return written.flatMap((lines, index) =>
    lines.slice(joins(written[index - 1], lines) ? 1 : 0, joins(lines, written[index + 1]) ? -1 : undefined),
  );
}

function opened(scope: Scope, indent: string, keyword: string, value: unknown, body: Lines): Lines {
  return [...line(scope, indent, (at) => action(`${keyword} ${asRange(at, value)}`)), ...body, indent + action('end')];
}

const spliced = (code: string, indent: string): string => action(`${code} | nindent ${indent.length}`);

function asYaml(scope: Scope, code: string): string {
  if (scope.helpers.escapesText) return scope.library('escapedYaml', code);
  return operand(code) === code ? `toYaml ${code}` : `${code} | toYaml`;
}

const asJson = (scope: Scope, code: string): string =>
  scope.helpers.escapesText ? scope.library('escapedJson', code) : `${code} | toJson`;

/** @param rescue whether the text may hold what Helm deletes from its output. */
const quoted = (scope: Scope, code: string, rescue = false): string =>
  `${code} | quote${rescue || scope.helpers.escapesText ? ` | replace "${NO_VALUE}" "\\\\x3cno value>"` : ''}`;

/** One key of a map or one element of a list. Nothing is written when the value is unset. */
function entry(scope: Scope, key: Key, value: unknown, indent: string): Lines {
  if (value == null) return [];
  if (isKnown(value)) return known(key, compact(value), indent);
  if (!(value instanceof Expr)) return collection(scope, key, value, indent);

  const { facts } = scope;
  const { op, args } = value;
  const [first, second, third] = args;
  const of = (inner: unknown): Body => {
    return (at) => entry(at, key, inner, indent);
  };
  const type = facts.typeOf(value);
  const nested = type === 'object' || type === 'array';
  if (op === 'when') return branch(scope, indent, first, of(second), of(third));
  if (
    op === 'orElse' &&
    (nested || !facts.isSolid(first) || facts.presence(second) !== true || isProse(second) || isOp(second, 'when'))
  ) {
    if (type !== 'boolean' || typeof second !== 'boolean') {
      return branch(scope, indent, facts.presence(first), of(first), of(second));
    }
  }
  if (op === 'named' && !scope.helperFor(value)) return entry(scope, key, second, indent);
  if (op === 'unlessEmpty' && (facts.content(first) === true || isStructured(first))) {
    return branch(scope, indent, facts.content(first), of(first));
  }
  if (nested && isStructured(value)) return collection(scope, key, value, indent);
  if (facts.presence(value) === true) return computed(scope, key, value, indent);
  if (facts.isSolid(value)) return opened(scope, indent, 'with', value, computed(scope, key, value, indent, '.'));
  return branch(scope, indent, facts.presence(value), (at) => computed(at, key, value, indent));
}

/** Without what is unset, and with the name first, where a reader looks for it. */
function compact(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item != null).map(compact);
  if (!isMap(value)) return value;
  const map = {};
  for (const [key, field] of nameFirst(Object.entries(value))) if (field != null) setOwn(map, key, compact(field));
  return map;
}

const LEADING = ['apiVersion', 'apiGroup', 'kind', 'name'];

function nameFirst(entries: readonly [string, unknown][]): readonly [string, unknown][] {
  const rank = ([key]: [string, unknown]): number => (LEADING.indexOf(key) + 5) % 5;
  if (!entries.some(([key]) => LEADING.includes(key))) return entries;
  return entries.toSorted((a, b) => rank(a) - rank(b));
}

function known(key: Key, value: unknown, indent: string): Lines {
  if (JSON.stringify([key, value]).includes(NO_VALUE)) return [`${indent}${headOf(key)} ${verbatim(flow(value))}`];
  const text = toYaml(key === undefined ? [value] : Object.fromEntries([[key, value]]));
  return indented(verbatim(text).slice(0, -1).split('\n'), indent);
}

/** A value that is set and comes from one pipeline. @param dot how it is spelled inside a `with`. */
function computed(scope: Scope, key: Key, value: Expr, indent: string, dot?: string): Lines {
  const schema = scope.facts.schemaOf(value);
  const head = headOf(key);
  const inner = `${indent}  `;
  if (schema.type === 'object' && dot && isFreeText(scope, value)) return [indent + head, ...pairs(scope, dot, inner)];
  if (schema.type === 'object' || schema.type === 'array') {
    return [indent + head, ...line(scope, inner, (at) => spliced(asYaml(at, dot ?? spelledOut(at, value)), inner))];
  }
  const shown = isProse(value) ? v.named(`${scope.subject}.${key ?? 'text'}`, value) : value;
  return line(scope, indent, (at) => {
    if (schema.type === 'integer') return `${head} {{ ${dot ? `${dot} | int64` : asInteger(at, value, spelledOut)} }}`;
    const code = dot ?? spelledOut(at, shown as Expr);
    if (schema.type === 'boolean') return `${head} {{ ${code} }}`;
    if (schema.type !== 'string') return `${head} {{ ${asJson(at, code)} }}`;
    return `${head} {{ ${quoted(at, code.replace(/ \| toString$/, ''), holdsText(value, NO_VALUE))} }}`;
  });
}

/** Whether a map's values are any text, which `quote` carries more safely than `toYaml` does. */
function isFreeText(scope: Scope, map: unknown): boolean {
  const { type, pattern } = valuesOf(scope.facts.schemaOf(map));
  return type === 'string' && pattern === undefined;
}

function pairs(scope: Scope, code: string, indent: string, unless?: string, write = quoted): Lines {
  const pair = `{{ ${quoted(scope, '$key')} }}: {{ ${write(scope, '$value')} }}`;
  const body = unless ? [action(`if ${call('not', unless)}`), pair, action('end')] : [pair];
  return indented([action(`range $key, $value := ${code}`), ...body, action('end')], indent);
}

function collection(scope: Scope, key: Key, value: unknown, indent: string): Lines {
  const inner = `${indent}  `;
  const body = contents(scope, value, inner);
  const filled = scope.facts.decide(scope.facts.content(value));
  if (filled === true) {
    const shares = key === undefined && !body[0]?.startsWith(`${inner}{{-`);
    return shares ? [`${indent}- ${body[0]?.slice(inner.length)}`, ...body.slice(1)] : [indent + headOf(key), ...body];
  }
  const empty = scope.facts.typeOf(value) === 'array' ? '[]' : '{}';
  const isLong = isOp(filled, 'or') && filled.args.length > 3;
  const shown = isLong ? v.named(`${scope.subject}.${key ?? 'item'}.filled`, filled) : filled;
  const head = (at: Scope): string => `${headOf(key)}{{ if ${test(at, negate(shown))} }} ${empty}{{ end }}`;
  return filled === false ? [`${indent}${headOf(key)} ${empty}`] : [...line(scope, indent, head), ...body];
}

/** The entries of a map or the elements of a list, of which there may be none. */
export function contents(scope: Scope, value: unknown, indent: string): Lines {
  if (value == null) return [];
  if (Array.isArray(value)) return together(value.map((item) => entry(scope, undefined, item, indent)));
  if (isMap(value)) return fields(scope, nameFirst(Object.entries(value)), indent);

  const { op, args } = value as Expr;
  const [first, second, third] = args;
  const of = (inner: unknown): Body => {
    return (at) => contents(at, inner, indent);
  };
  if (op === 'when') return branch(scope, indent, first, of(second), of(third));
  if (op === 'orElse') return branch(scope, indent, scope.facts.presence(first), of(first), of(second));
  if (op === 'unlessEmpty') return contents(scope, first, indent);
  if (op === 'merge') return merged(scope, args, indent);
  if (op === 'concat') return args.flatMap((list) => contents(scope, list, indent));
  if (op === 'flatten' && Array.isArray(first)) return first.flatMap((list) => contents(scope, list, indent));
  const loop = op === 'flatten' ? first : value;
  if (isOp(loop, 'each')) {
    const [inner, item] = scope.inside(loop);
    const [list, , body] = loop.args;
    const lines = loop === value ? entry(inner, undefined, body, indent) : contents(inner, body, indent);
    return opened(scope, indent, `range ${item} :=`, list, lines);
  }
  if (op === 'named') {
    const helper = scope.helperFor(value as Expr);
    return helper ? [indent + spliced(helper.include, indent)] : contents(scope, second, indent);
  }
  if (scope.facts.typeOf(value) === 'object' && isFreeText(scope, value)) return filtered(scope, value, [], indent);
  return opened(scope, indent, 'with', value, [indent + spliced(asYaml(scope, '.'), indent)]);
}

function fields(scope: Scope, entries: readonly [string, unknown][], indent: string): Lines {
  const written = entries.map(([key, value]) => entry(scope, key, withHelpers(scope, key, value), indent));
  // A list's dash shares the first line, and so does the start of a helper's text: that line should be a plain one.
  const plain = written.findIndex(([first]) => first !== undefined && !first.startsWith(`${indent}{{-`));
  return together([...written.splice(Math.max(plain, 0), 1), ...written]);
}

/** Moves our side of an `override`, or what `json` takes, to a helper, where it reads as plain YAML. */
function withHelpers(scope: Scope, key: string, value: unknown): unknown {
  if (isOp(value, 'when')) {
    return new Expr('when', [value.args[0], ...value.args.slice(1).map((each) => withHelpers(scope, key, each))]);
  }
  if (isOp(value, 'json') && isMap(value.args[0]) && !usesOuterItem(value)) {
    return new Expr('json', [new Expr('named', [`${scope.subject}.${key}`, value.args[0]])]);
  }
  if (isOp(value, 'unlessEmpty') && isOp(value.args[0], 'override')) {
    return new Expr('unlessEmpty', [withHelpers(scope, key, value.args[0])]);
  }
  if (!isOp(value, 'override') || !isStructured(value.args[0]) || usesOuterItem(value)) return value;
  return new Expr('override', [new Expr('named', [`${scope.subject}.${key}`, value.args[0]]), value.args[1]]);
}

/** Writes each key once, from the last map that has it. */
function merged(scope: Scope, maps: readonly unknown[], indent: string): Lines {
  const flat = (map: unknown): unknown[] => (isOp(map, 'merge') ? map.args.flatMap(flat) : map == null ? [] : [map]);
  const layers = maps.flatMap(flat);
  const own: [string, unknown][] = [];
  const open: Lines = [];
  for (const [index, layer] of layers.entries()) {
    const later = layers.slice(index + 1);
    if (!isMap(layer)) open.push(...filtered(scope, layer, later, indent));
    for (const [key, value] of isMap(layer) ? Object.entries(layer) : []) {
      const replaced = later.map((map) => scope.facts.presence(lookUp(map, key)));
      own.push([key, v.when(negate(combine('or', replaced)), value)]);
    }
  }
  return [...fields(scope, own, indent), ...open];
}

function lookUp(map: unknown, key: string): unknown {
  if (isOp(map, 'when')) return new Expr('when', [map.args[0], lookUp(map.args[1], key), lookUp(map.args[2], key)]);
  return v.get(map as Record<string, unknown>, key);
}

/** The entries of a map that none of the later maps replaces. */
function filtered(scope: Scope, map: unknown, later: readonly unknown[], indent: string): Lines {
  const { facts } = scope;
  if (isOp(map, 'when')) {
    const side = (inner: unknown): Body => {
      return (at) => {
        if (!isMap(inner)) return inner == null ? [] : filtered(at, inner, later, indent);
        const replaced = (key: string): unknown[] => later.map((each) => at.facts.presence(lookUp(each, key)));
        const kept = Object.entries(inner).map(([key, value]): [string, unknown] => {
          return [key, v.when(negate(combine('or', replaced(key))), value)];
        });
        return fields(at, kept, indent);
      };
    };
    return branch(scope, indent, map.args[0], side(map.args[1]), side(map.args[2]));
  }
  const freeText = isFreeText(scope, map) && !isOp(map, 'named');
  if (later.length === 0 && !freeText) return contents(scope, map, indent);

  const isSure = (each: unknown): each is object =>
    isMap(each) && Object.values(each).every((value) => value == null || facts.presence(value) === true);
  const omitted = later
    .filter(isSure)
    .flatMap((each) => Object.entries(each).flatMap(([key, value]) => (value == null ? [] : [key])));
  const others = later.filter((each) => !isSure(each));
  const [lines, prelude] = scope.capture((at) => {
    const rest = omitted.length > 0 ? call('omit', asMap(at, map), ...omitted.map(constant)) : asRange(at, map);
    if (others.length === 0 && !freeText) {
      return indented([action(`with ${rest}`), spliced(asYaml(at, '.'), indent), action('end')], indent);
    }
    const tests = others.map((each) => call('hasKey', asMap(at.moved(), each), '$key'));
    const write = valuesOf(facts.schemaOf(map)).type === 'string' ? quoted : asJson;
    return pairs(at, rest, indent, tests.length > 1 ? call('or', ...tests) : tests[0], write);
  });
  return [...indented(prelude, indent), ...lines];
}
