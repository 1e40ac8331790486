/**
 * A chart's templates are compiled one after another, and each may define helpers, whose names depend on those that
 * are defined already. So a template can be taken from another chart if the helpers before it are the same too.
 */
import type { Memo } from '../memo';
import { keyOf } from './keys';
import type { LibraryName } from './library';
import type { Helpers } from './scope';

/** The helpers that a chart has so far. */
export interface Defined {
  /** Equal only for equal helpers in charts that are compiled alike. */
  readonly key: string;
  readonly bodies: ReadonlyMap<string, string>;
  readonly library: ReadonlySet<LibraryName>;
}

export class Sequence {
  #defined: Defined;
  /** Made when the first template has to be compiled. */
  #helpers?: Helpers;

  /** @param key stands for all that `newHelpers` depends on. */
  constructor(
    private readonly memo: Memo,
    key: string,
    private readonly newHelpers: () => Helpers,
  ) {
    this.#defined = { key, bodies: new Map(), library: new Set() };
  }

  get defined(): Defined {
    return this.#defined;
  }

  /** The next template. @param key stands for all else that `compile` depends on. */
  next(key: string, compile: (helpers: Helpers) => string): string {
    const before = this.#defined;
    const { text, after } = this.memo.once(`template ${before.key} ${key}`, () => {
      const helpers = (this.#helpers ??= this.newHelpers());
      for (const [name, body] of before.bodies) helpers.defined.set(name, body);
      for (const name of before.library) helpers.library.add(name);
      return { text: compile(helpers), after: grown(before, helpers) };
    });
    this.#defined = after;
    return text;
  }
}

function grown(before: Defined, { defined, library }: Helpers): Defined {
  const added = [...defined].filter(([name]) => !before.bodies.has(name));
  if (added.length === 0 && library.size === before.library.size) return before;
  return { key: keyOf([before.key, added, [...library].sort()]), bodies: new Map(defined), library: new Set(library) };
}
