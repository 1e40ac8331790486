import { type Document, isCollection, isScalar, visit, type YAMLError } from 'yaml';
import { type Finding, OptionsError } from '../core/finding';

/** A quote or a bracket was still open where the indentation, or the text, ended its value. */
export class UnclosedError extends OptionsError {
  constructor(
    finding: Finding,
    readonly open: 'quote' | 'bracket',
  ) {
    super([finding]);
  }
}

/** The parser uses the same two codes for other faults, so the node that ends at the error decides. */
export function unclosedAt(
  { code, pos: [offset] }: YAMLError,
  document: Document,
  text: string,
): UnclosedError['open'] | undefined {
  let open: UnclosedError['open'] | undefined;
  visit(document, {
    Node(_key, node) {
      const [start = 0, end] = node.range ?? [];
      if (end !== offset) return;
      if (code === 'BAD_INDENT' && isCollection(node) && node.flow) open = 'bracket';
      const isQuoted = isScalar(node) && (node.type === 'QUOTE_SINGLE' || node.type === 'QUOTE_DOUBLE');
      if (code === 'MISSING_CHAR' && isQuoted && (end - start === 1 || text[end - 1] !== text[start])) open = 'quote';
    },
  });
  return open;
}
