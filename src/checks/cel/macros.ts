import {
  compare,
  fail,
  isList,
  isOptional,
  LiteralMap,
  Mapping,
  none,
  noOverload,
  optional,
  RuleError,
  type Value,
} from './values';

/** Evaluates an argument of a macro with its variables bound. */
type Body = (...bound: Value[]) => Value;
type Entry = readonly [Value] | readonly [Value, Value];
type Macro = (target: Value, variables: number, bodies: readonly Body[]) => Value;

export const truth = (value: Value): boolean => (typeof value === 'boolean' ? value : noOverload('bool', value));

/** `||` or `&&` over any number of operands: the deciding value wins over an error, in whichever order they come. */
export function decide<T>(deciding: boolean, operands: readonly T[], evaluate: (operand: T) => Value): boolean {
  let failure: RuleError | undefined;
  for (const operand of operands) {
    try {
      if (truth(evaluate(operand)) === deciding) return deciding;
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !deciding;
}

/** With one variable, a list's items or a map's keys. With two, the index or key and then the value. */
function entries(target: Value, variables: number): readonly Entry[] {
  if (isList(target)) return target.map((item, index) => (variables === 1 ? [item] : [BigInt(index), item]));
  if (!(target instanceof Mapping)) return noOverload('iterate', target);
  return target.keys().map((key) => (variables === 1 ? [key] : [key, target.get(key) as Value]));
}

/** The entries that pass the filter, if there is one, each with the last argument's result. */
function transformed(target: Value, variables: number, bodies: readonly Body[]): (readonly [Value, Value])[] {
  const [filter, transform] = (bodies.length > 1 ? bodies : [undefined, bodies[0]]) as [Body | undefined, Body];
  return entries(target, variables)
    .filter((entry) => !filter || truth(filter(...entry)))
    .map((entry) => [entry[0], transform(...entry)]);
}

const quantifier =
  (deciding: boolean): Macro =>
  (target, variables, [test]) =>
    decide(deciding, entries(target, variables), (entry) => (test as Body)(...entry));

const filter = (...args: Parameters<Macro>): Value[] =>
  transformed(...args).flatMap(([item, kept]) => (truth(kept) ? [item] : []));
const existsOne: Macro = (...args) => filter(...args).length === 1;
const map = (...args: Parameters<Macro>): Value[] => transformed(...args).map(([, result]) => result);

const mapEntries: Macro = (...args) => {
  const all = map(...args).flatMap((part) => entries(part, 2) as (readonly [Value, Value])[]);
  return new Set(all.map(([key]) => key)).size === all.length ? new LiteralMap(all) : fail('a key is repeated');
};

const onOptional =
  (wrap: (value: Value) => Value): Macro =>
  (target, _variables, [body]) => {
    if (!isOptional(target)) return noOverload('optMap', target);
    return target.value === undefined ? none : wrap((body as Body)(target.value));
  };

/** By name and number of arguments: how many of them are variables, and what the macro does. */
export const MACROS = new Map<string, readonly [variables: number, run: Macro]>([
  ['all/2', [1, quantifier(false)]],
  ['all/3', [2, quantifier(false)]],
  ['exists/2', [1, quantifier(true)]],
  ['exists/3', [2, quantifier(true)]],
  ['exists_one/2', [1, existsOne]],
  ['exists_one/3', [2, existsOne]],
  ['existsOne/3', [2, existsOne]],
  ['filter/2', [1, filter]],
  ['map/2', [1, map]],
  ['map/3', [1, map]],
  ['transformList/3', [2, map]],
  ['transformList/4', [2, map]],
  ['transformMap/3', [2, (...args) => new LiteralMap(transformed(...args))]],
  ['transformMap/4', [2, (...args) => new LiteralMap(transformed(...args))]],
  ['transformMapEntry/3', [2, mapEntries]],
  ['transformMapEntry/4', [2, mapEntries]],
  [
    'sortBy/2',
    [
      1,
      (...args) =>
        transformed(...args)
          .sort(([, a], [, b]) => compare(a, b))
          .map(([item]) => item),
    ],
  ],
  ['optMap/2', [1, onOptional(optional)]],
  ['optFlatMap/2', [1, onOptional((value) => value)]],
]);
