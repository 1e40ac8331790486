import type { ASTNode } from '@marcbachmann/cel-js';

/** The source of one part of an expression, on one line. */
export const textOf = ({ input, start, end }: ASTNode): string => input.slice(start, end).replace(/\s*\n\s*/g, ' ');

export const literalText = (node: ASTNode): string | undefined =>
  node.op === 'value' && typeof node.args === 'string' ? node.args : undefined;

const MACRO = /^(all|exists|exists_one|existsOne|map|filter|optMap|optFlatMap)$/;

/** The parts of a call such as `list.exists(item, body)`. */
export function macroOf(node: ASTNode): { range: ASTNode; variable: string; bodies: ASTNode[] } | undefined {
  if (node.op !== 'rcall' || !MACRO.test(node.args[0])) return undefined;
  const [, range, [variable, ...bodies]] = node.args;
  return variable?.op === 'id' && bodies.length > 0 ? { range, variable: variable.args, bodies } : undefined;
}

/** The expressions directly inside one. */
export function partsOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value' || node.op === 'id') return [];
  return [node.args].flat(2).filter((part): part is ASTNode => typeof part === 'object');
}
