import { dig, setOwn } from '../core/manifest';
import { serialize } from '../serializer';
import { share } from '../serializer/shared';
import { Expr, isDeferred } from './expr';
import { OPERATIONS } from './operations';

/** One set of options that compiled values are computed for. */
export class Run {
  /** By the slot of each expression: what it came to, or for an item the current element. */
  readonly results: unknown[] = [];

  constructor(readonly options: unknown) {}
}

/** What a plain rendering with the run's options would have in the place of a deferred value. */
export type Compiled<T = unknown> = (run: Run) => T;

/** Stands in `results` for undefined, which there means not yet computed. */
const UNSET = Symbol('unset');

/** Turns deferred values into functions, for when they are computed for many sets of options. */
export class Compiler {
  readonly #known = new Map<Expr, Compiled>();
  /** The items that each expression needs. One that needs none is computed once in a run. */
  readonly #items = new Map<unknown, readonly Expr[]>();
  #slots = 0;

  /** @param shared whether the parts that depend on no option are serialized and shared, as suits a manifest */
  compile(value: unknown, shared = false): Compiled {
    if (value instanceof Expr) {
      if (!this.#known.has(value)) this.#known.set(value, this.#expression(value));
      return this.#known.get(value) as Compiled;
    }
    if (!isDeferred(value)) {
      const constant = shared && typeof value === 'object' && value ? share(serialize(value) as object) : value;
      return () => constant;
    }
    if (Array.isArray(value)) {
      const items = value.map((item) => this.compile(item, shared));
      return (run) => items.map((item) => item(run));
    }
    const fields = Object.entries(value as object).filter(([, field]) => !shared || field !== undefined);
    const open = fields
      .filter(([, field]) => isDeferred(field))
      .map(([key, field]) => ({ key, compiled: this.compile(field, shared) }));
    // Copying a map that has every key is much quicker than adding them one by one.
    const blank = Object.fromEntries(
      fields.map(([key, field]) => [key, isDeferred(field) ? undefined : this.compile(field, shared)(new Run({}))]),
    );
    return (run) => {
      const map = { ...blank };
      for (const { key, compiled } of open) setOwn(map, key, compiled(run));
      return map;
    };
  }

  /** As the function `evaluator`, but its results keep their unset entries. */
  evaluator(options: unknown): (value: unknown) => unknown {
    const run = new Run(options);
    return (value) => this.compile(value)(run);
  }

  #expression(expr: Expr): Compiled {
    const slot = this.#slots++;
    if (expr.op === 'item') return Object.assign((run: Run) => run.results[slot], { slot });
    const compute = this.#operation(expr);
    if (this.#itemsOf(expr).length > 0) return compute;
    return (run) => {
      const result = (run.results[slot] ??= compute(run) ?? UNSET);
      return result === UNSET ? undefined : result;
    };
  }

  #operation({ op, args }: Expr): Compiled {
    if (op === 'ref') return (run) => dig(run.options, ...(args as string[])) ?? undefined;
    const compiled = args.map((arg) => this.compile(arg));
    const [first, second, third] = compiled as [Compiled, Compiled, Compiled];
    if (op === 'when') return (run) => (first(run) === true ? second(run) : third(run));
    if (op === 'and') return (run) => compiled.every((condition) => condition(run) === true);
    if (op === 'or') return (run) => compiled.some((condition) => condition(run) === true);
    if (op === 'each') {
      const { slot } = second as Compiled & { slot: number };
      return (run) =>
        ((first(run) ?? []) as unknown[])
          .filter((element) => element != null)
          .map((element) => ((run.results[slot] = element), third(run)));
    }
    const operation = OPERATIONS[op as keyof typeof OPERATIONS] as (...args: unknown[]) => unknown;
    // Most have few arguments, and these calls make no list of them.
    if (compiled.length === 1) return (run) => operation(first(run));
    if (compiled.length === 2) return (run) => operation(first(run), second(run));
    return (run) => operation(...compiled.map((arg) => arg(run)));
  }

  #itemsOf(value: unknown): readonly Expr[] {
    if (typeof value !== 'object' || value === null) return [];
    let items = this.#items.get(value);
    if (items) return items;
    if (!(value instanceof Expr)) items = Object.values(value).flatMap((field) => this.#itemsOf(field));
    else if (value.op === 'item') items = [value];
    else items = this.#itemsOf(value.args).filter((item) => value.op !== 'each' || item !== value.args[1]);
    this.#items.set(value, (items = [...new Set(items)]));
    return items;
  }
}
