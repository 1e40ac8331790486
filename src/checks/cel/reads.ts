/** Which values an expression reads, and which of them it has first made sure of. */
import type { ASTNode } from '@marcbachmann/cel-js';
import { literalText, macroOf, partsOf, textOf } from './nodes';
import { treeOf } from './parse';

/** A variable and the keys below it. A call of `requestBodyJSON` counts as a variable of that name. */
export type Path = readonly string[];

/** How a value is tested for: with `has()`, by its key as with `in`, or by comparing it with null. */
export type Test = 'has' | 'key' | 'null';

/** That a value is there. */
export interface Presence {
  readonly path: Path;
  readonly by: Test;
}

export interface Read {
  readonly path: Path;
  /** As it is written. */
  readonly text: string;
  /** Whether its last key follows a dot. */
  readonly dotted: boolean;
  /** What the rest of the expression has made sure of. */
  readonly present: readonly Presence[];
  /** Set where it is itself a test of presence. */
  readonly test?: Test;
  /** Whether it is under `!=` or `!`, where the author expects a missing value to count as true. */
  readonly negated: boolean;
}

function pathOf(node: ASTNode): Path | undefined {
  if (node.op === 'id') return [node.args];
  if (node.op === 'call' && /^(request|response)BodyJSON$/.test(node.args[0])) {
    return [node.args[0], node.args[1].map(literalText).join()];
  }
  if (node.op !== '.' && node.op !== '[]') return undefined;
  const [holder, key] = [pathOf(node.args[0]), node.op === '.' ? node.args[1] : literalText(node.args[1])];
  return holder && key !== undefined ? [...holder, key] : undefined;
}

/** The key that the body of `map.exists(key, body)` asks for. */
function soughtKey(body: ASTNode, variable: string): string | undefined {
  if (body.op === '&&') return soughtKey(body.args[0], variable) ?? soughtKey(body.args[1], variable);
  if (body.op !== '==') return undefined;
  const [left, right] = body.args;
  const [name, key] = literalText(left) === undefined ? [left, right] : [right, left];
  return [variable, `${variable}.lowerAscii()`].includes(textOf(name)) ? literalText(key) : undefined;
}

/** What a test of presence looks for, and the answer that it gives when that is there. */
function testOf(node: ASTNode): (Presence & { readonly answer: boolean }) | undefined {
  const below = (holder: ASTNode, key: string | undefined) => {
    const path = pathOf(holder);
    return path && key !== undefined ? { path: [...path, key], by: 'key' as const, answer: true } : undefined;
  };
  if (node.op === 'in') return below(node.args[1], literalText(node.args[0]));
  if (node.op === 'call' && node.args[0] === 'has') {
    const path = node.args[1].map(pathOf)[0];
    return path && { path, by: 'has', answer: true };
  }
  if (node.op === '==' || node.op === '!=') {
    const path =
      node.args.some((side) => side.op === 'value' && side.args === null) && node.args.map(pathOf).find(Boolean);
    // A key that is read with brackets fails when it is missing, so comparing it with null tests nothing.
    return path && !node.args.some(({ op }) => op === '[]')
      ? { path, by: 'null', answer: node.op === '!=' }
      : undefined;
  }
  const macro = node.op === 'rcall' && node.args[0] === 'exists' ? macroOf(node) : undefined;
  return macro?.bodies[0] && below(macro.range, soughtKey(macro.bodies[0], macro.variable));
}

/** What must be there for a condition to have this answer. */
function impliedBy(node: ASTNode, answer: boolean): Presence[] {
  if (node.op === '!_') return impliedBy(node.args, !answer);
  if (node.op === (answer ? '&&' : '||')) return partsOf(node).flatMap((side) => impliedBy(side, answer));
  const test = testOf(node);
  return test?.answer === answer ? [test] : [];
}

function* readsIn(node: ASTNode, present: readonly Presence[], negated: boolean): Generator<Read> {
  const [path, test, macro] = [pathOf(node), testOf(node), macroOf(node)];
  const read = path ?? (macro ? undefined : test?.path);
  if (read) {
    yield { path: read, text: textOf(node), dotted: node.op === '.', present, test: test?.by, negated };
  } else if (macro) {
    yield* readsIn(macro.range, present, negated);
    for (const body of macro.bodies) {
      for (const inner of readsIn(body, test ? [...present, test] : present, negated)) {
        if (inner.path[0] !== macro.variable) yield inner;
      }
    }
  } else if (node.op === '&&' || node.op === '||') {
    // One side that decides the answer makes up for a failure of the other, whichever comes first.
    const [left, right] = node.args;
    yield* readsIn(left, [...present, ...impliedBy(right, node.op === '&&')], negated);
    yield* readsIn(right, [...present, ...impliedBy(left, node.op === '&&')], negated);
  } else if (node.op === '?:') {
    const [condition, yes, no] = node.args;
    yield* readsIn(condition, present, negated);
    yield* readsIn(yes, [...present, ...impliedBy(condition, true)], negated);
    yield* readsIn(no, [...present, ...impliedBy(condition, false)], negated);
  } else {
    for (const part of partsOf(node)) yield* readsIn(part, present, negated !== (node.op === '!_' || node.op === '!='));
  }
}

const analyses = new WeakMap<ASTNode, { reads: readonly Read[]; ensures: readonly Presence[] }>();

/** What an expression reads, and what is there whenever it is true. Both are empty if it cannot be parsed. */
export function usesOf(source: string): { readonly reads: readonly Read[]; readonly ensures: readonly Presence[] } {
  const tree = treeOf(source);
  if (!tree) return { reads: [], ensures: [] };
  let analysis = analyses.get(tree);
  if (!analysis)
    analyses.set(tree, (analysis = { reads: [...readsIn(tree, [], false)], ensures: impliedBy(tree, true) }));
  return analysis;
}

export const startsWith = (path: Path, start: Path): boolean => start.every((key, index) => path[index] === key);

/** Whether one of the presences is of exactly this path. */
export const isAmong = (path: Path, present: readonly Presence[]): boolean =>
  present.some((each) => each.path.length === path.length && startsWith(each.path, path));
