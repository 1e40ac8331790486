import type { ASTNode, Environment } from '@marcbachmann/cel-js';
import { loadLibrary } from '../lib/library';

const library = (): typeof import('./library') => loadLibrary('@marcbachmann/cel-js', () => require('./library'));

let environment: Environment | undefined;

/** Parses CEL, loading the library on first use. Throws an error whose `summary` is one line. */
export function parseCel(source: string): ASTNode {
  environment ??= new (library().Environment)({ enableOptionalTypes: true });
  return environment.parse(source).ast;
}

/** Why parsing failed, or undefined for an error that is not the parser's. */
export function parseFailure(error: unknown): string | undefined {
  const { summary } = error as { summary?: unknown };
  return typeof summary === 'string' ? summary : undefined;
}

const parsed = new Map<string, ASTNode | string>();
const MOST_KEPT = 20_000;

/** An expression's tree, or why it has none. Many policies share an expression, and several checks read each. */
function attempt(source: string): ASTNode | string {
  let result = parsed.get(source);
  if (result === undefined) {
    try {
      result = parseCel(source);
    } catch (error) {
      result = parseFailure(error);
      if (result === undefined) throw error;
    }
    if (parsed.size >= MOST_KEPT) parsed.clear();
    parsed.set(source, result);
  }
  return result;
}

/** An expression's tree, unless it is not CEL or uses a form that the parser lacks. */
export function treeOf(source: string): ASTNode | undefined {
  const result = attempt(source);
  return typeof result === 'string' ? undefined : result;
}

const STRING =
  /[rR]"""[^]*?"""|[rR]'''[^]*?'''|[rR]"[^"\n]*"|[rR]'[^'\n]*'|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*/g;

/** An expression with its strings emptied and its comments removed, so that what is left is all code. */
export function codeOf(source: string): string {
  return source.replace(STRING, (match) => (match.startsWith('//') ? '' : '""'));
}

/** Valid CEL that the parser lacks, rewritten to forms of the same shape that it has. */
function simplified(source: string): string {
  return codeOf(source)
    .replace(/([[{,]\s*)\?/g, '$1')
    .replace(/\.`[\w./ -]+`/g, '.x')
    .replace(/(?<![\w)\]}"]\s*)\.(?=\w)/g, '')
    .replace(/(?<![\w.])(?!in\b)[A-Za-z_][\w.]*\s*\{/g, '{');
}

/** Why an expression is not CEL, if it is not. */
export function syntaxError(source: string): string | undefined {
  const failure = attempt(source);
  if (typeof failure !== 'string') return undefined;
  return simplified(source) === codeOf(source) || !treeOf(simplified(source)) ? failure : undefined;
}

/** An expression on one line, without comments, and with single quotes wherever they mean the same. */
export function requoted(source: string): string {
  const parts = new RegExp(`(${STRING.source})|\\s*[\\r\\n]\\s*`, 'g');
  return source
    .replace(parts, (_match, literal?: string) => {
      if (literal === undefined) return ' ';
      return literal.startsWith('//') ? '' : literal.replace(/^([rR]?)"([^"'\\]*)"$/, "$1'$2'");
    })
    .trim();
}
