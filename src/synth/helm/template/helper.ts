/** Turns `named` values into the chart's named templates. */
import { Expr } from '../../../values';
import { contents } from './block';
import { negate, valuesOf } from './facts';
import { action, call, folded, trimmed, verbatim } from './go';
import { asInteger, asRange, asText, spelledOut, test } from './pipeline';
import type { Compiled, Scope } from './scope';
import { isOp, isProse, usesOuterItem } from './tree';

/** Defines the helper for a `named` value, unless text cannot stand for it, as for one that may be unset. */
export function compileHelper(scope: Scope, { args: [name, value] }: Expr): Compiled | undefined {
  const inner = scope.apart(name as string);
  if (usesOuterItem(value) || inner.facts.presence(value) !== true) return undefined;
  const type = inner.facts.typeOf(value);
  const define = (body: string, read: Compiled['read']): Compiled => ({
    name: scope.helpers.define(name as string, [...trimmed(inner.declarations()), body].join('\n')),
    read,
  });
  const line = (write: (at: Scope) => string): string => {
    const [text, prelude] = inner.capture(write);
    return [...prelude, text].join('\n');
  };

  if (type === 'object' || type === 'array') {
    const body = contents(inner, value, '').join('\n');
    const [parse, empty] = type === 'object' ? ['fromYaml', 'dict'] : ['fromYamlArray', 'list'];
    // A block scalar at the very end needs the line break that the helper trims.
    const open =
      /\|\n/.test(body) || (body.includes('toYaml') && valuesOf(inner.facts.schemaOf(value)).type !== 'string');
    const fallback = inner.facts.content(value) === true ? '' : ` | default ${empty}`;
    return define(body, (include) => `${include}${open ? ' | println' : ''} | ${parse}${fallback}`);
  }
  if (type === 'boolean') {
    return define(
      line((at) => `{{- if ${folded(test(at, value))} }}true{{ end }}`),
      (include) => call('eq', include, '"true"'),
    );
  }
  if (type === 'integer') {
    return define(
      line((at) => action(asInteger(at, value, spelledOut))),
      (include) => `${include} | int64`,
    );
  }
  if (type !== 'string') return undefined;
  const isPlain = value instanceof Expr && !isProse(value);
  return define(
    isPlain ? line((at) => action(spelledOut(at, value))) : guarded(prose(inner, value)),
    (include) => include,
  );
}

/** Keeps white space at the start from the trimming of `define`. */
function guarded(body: string): string {
  return /^\s/.test(body) ? `{{ "" }}${body}` : body;
}

/** Gives a line of its own to an `if` or `range` that follows an `end` at the start of a line. */
function adjoin(parts: readonly string[]): string {
  return parts.reduce((text, part) => {
    const splits = /\n(\{\{ end \}\})+$/.test(text) && /^\{\{ (if|range) /.test(part);
    return splits ? `${text}\n{{- ${part.slice(3)}` : text + part;
  }, '');
}

/** Text as itself, with actions where it varies. White space is part of the text: an action trims only a line break that is added for it. */
function prose(scope: Scope, value: unknown): string {
  if (!(value instanceof Expr)) return verbatim(String(value ?? ''));
  const inline = (keyword: string, compile: (at: Scope) => string): string => {
    const [code, prelude] = scope.capture(compile);
    return `${prelude.join('').replaceAll('{{- ', '{{ ')}{{ ${keyword}${code} }}`;
  };
  const branch = (condition: unknown, then: unknown, otherwise: unknown): string => {
    const decided = scope.facts.decide(condition);
    if (!(decided instanceof Expr)) return prose(scope, decided ? then : otherwise);
    const rest = prose(scope.assuming(negate(decided)), otherwise);
    const head = inline('if ', (at) => test(at, decided));
    const ownLine = (tag: string, text: string): string =>
      /^\S.*\n/.test(text) ? `${tag.slice(0, -3)} -}}\n${text}` : tag + text;
    return `${ownLine(head, prose(scope.assuming(decided), then))}${rest && ownLine('{{ else }}', rest)}{{ end }}`;
  };
  const { op, args } = value;
  const [first, second, third] = args;
  if (op === 'text') return adjoin(args.map((part) => prose(scope, part)));
  if (op === 'when') return branch(first, second, third);
  if (op === 'orElse' && isProse(second)) return branch(scope.facts.presence(first), first, second);
  if (op === 'join' && second === '' && Array.isArray(first)) return prose(scope, new Expr('text', first));
  if (op === 'join' && second === '' && isOp(first, 'each')) {
    const [inner, item] = scope.inside(first);
    return `${inline(`range ${item} := `, (at) => asRange(at, first.args[0]))}${prose(inner, first.args[2])}{{ end }}`;
  }
  return inline('', (at) => asText(at, value).replace(/ \| toString$/, ''));
}
