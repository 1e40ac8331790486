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
  const attempt = (text: string): string | undefined => {
    try {
      parseCel(text);
      return undefined;
    } catch (error) {
      const failure = parseFailure(error);
      if (failure === undefined) throw error;
      return failure;
    }
  };
  const failure = attempt(source);
  return failure && (simplified(source) === codeOf(source) || attempt(simplified(source))) ? failure : undefined;
}
