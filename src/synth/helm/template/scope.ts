import type { Schema } from '../../../apis/schema';
import type { Expr } from '../../../values';
import { Facts } from './facts';
import { action, call, constant } from './go';
import { LIBRARY, type LibraryName } from './library';
import { keyOf } from './keys';
import { type Path, usesOuterItem } from './tree';

/** A helper, and how to get its value from a call of it. */
export interface Compiled {
  readonly name: string;
  readonly read: (include: string) => string;
}

/** How to use a helper. */
export interface Helper {
  /** Its text: YAML for a map or list, and for a boolean `true` or nothing. */
  readonly include: string;
  /** Its value. */
  readonly value: string;
}

/** What the templates of one chart share. */
export class Helpers {
  /** Each helper's body, by its full name. */
  readonly defined = new Map<string, string>();
  /** By `keyOf`: the helper for a named value, or undefined where it can have none. */
  readonly compiled = new Map<string, Compiled | undefined>();
  readonly library = new Set<LibraryName>();

  /**
   * @param chart what the templates call their chart, and so what every helper's name starts with.
   * @param family the name of the chart, or of the one whose templates it shares.
   * @param isSection whether the map at a path is sure to exist when a template reads it.
   * @param compile is handed in because it writes blocks and pipelines, which in turn call helpers.
   * @param escapesText whether values are written so that any text survives, and not by the more readable `toYaml`.
   */
  constructor(
    readonly chart: string,
    private readonly family: string,
    readonly options: Schema,
    readonly isSection: (path: Path) => boolean,
    readonly compile: (scope: Scope, named: Expr) => Compiled | undefined,
    readonly escapesText = false,
  ) {}

  /** Returns the helper's full name, which is numbered if another body has taken it. */
  define(given: string, body: string): string {
    // In the chart `a-b`, the helper `a.c` is just `a-b.c`.
    const name = given.replace(/^([^.]+)\./, (prefix, word) => (this.family.startsWith(`${word}-`) ? '' : prefix));
    const isTaken = Object.hasOwn(LIBRARY, name) || ['values', 'tidy'].includes(name);
    for (let attempt = isTaken ? 2 : 1; ; attempt++) {
      const full = `${this.chart}.${name}${attempt > 1 ? `-${attempt}` : ''}`;
      if (!this.defined.has(full)) this.defined.set(full, body);
      if (this.defined.get(full) === body) return full;
    }
  }

  /** The scope at the top of a file. @param subject what helpers that it needs are named after. */
  scope(subject: string): Scope {
    return new Scope(this, subject, new Facts(this.options));
  }
}

/** What a file or a helper declares before its first line. */
interface Top {
  readonly counts: Map<string, number>;
  /** By `keyOf`: the variable, or undefined for a value that needs none. */
  readonly declared: Map<string, string | undefined>;
  readonly lines: string[];
}

/** One place in a template. */
export class Scope {
  constructor(
    readonly helpers: Helpers,
    readonly subject: string,
    readonly facts: Facts,
    /** How the chart's context is spelled: `with` and `range` move the dot. */
    readonly root: '.' | '$' = '.',
    /** The variable that holds the element of each enclosing `each`. */
    readonly items: ReadonlyMap<unknown, string> = new Map(),
    /** Statements that must run before the pipeline that is being compiled. */
    readonly prelude: string[] = [],
    private readonly top: Top = { counts: new Map(), declared: new Map(), lines: [] },
  ) {}

  #with(changes: Partial<Pick<Scope, 'subject' | 'facts' | 'root' | 'items' | 'prelude'>>): Scope {
    const { subject = this.subject, facts = this.facts, root = this.root } = changes;
    const { items = this.items, prelude = this.prelude } = changes;
    return new Scope(this.helpers, subject, facts, root, items, prelude, this.top);
  }

  assuming(condition: unknown): Scope {
    return this.#with({ facts: this.facts.assuming(condition) });
  }

  about(subject: string): Scope {
    return this.#with({ subject });
  }

  /** Inside a `with` or a `range`. */
  moved(): Scope {
    return this.#with({ root: '$' });
  }

  /** For the body of a helper. */
  apart(subject: string): Scope {
    return new Scope(this.helpers, subject, this.facts.anywhere());
  }

  /** Inside the `range` of an `each`, and the variable of its element. */
  inside(each: Expr): [Scope, string] {
    this.facts.enter(each);
    const name = `$item${this.items.size > 0 ? this.items.size + 1 : ''}`;
    return [this.#with({ root: '$', items: new Map([...this.items, [each.args[1], name]]) }), name];
  }

  /** Compiles with a prelude of its own, and returns that too. */
  capture<T>(compile: (scope: Scope) => T): [result: T, prelude: string[]] {
    const prelude: string[] = [];
    return [compile(this.#with({ prelude })), prelude];
  }

  variable(name: string): string {
    // Loops and the guards have variables of these names.
    const count = (this.top.counts.get(name) ?? Number(/^(key|values?|item\d*|problems)$/.test(name))) + 1;
    this.top.counts.set(name, count);
    return `$${name}${count > 1 ? `_${count}` : ''}`;
  }

  /** A variable at the top for a value whose pipeline is longer than `limit`. No pipeline can fail, so it is safe there. */
  declare(value: Expr, name: string, limit: number, compile: (scope: Scope) => string): string | undefined {
    const key = keyOf(value);
    if (!this.top.declared.has(key) && !usesOuterItem(value)) {
      const [code, prelude] = this.#with({ facts: this.facts.anywhere(), root: '.', items: new Map() }).capture(
        compile,
      );
      const isVariable = /^\$\w+$/.test(code);
      const variable = isVariable ? code : code.length > limit || prelude.length > 0 ? this.variable(name) : undefined;
      if (variable) this.top.lines.push(...prelude, ...(isVariable ? [] : [action(`${variable} := ${code}`)]));
      this.top.declared.set(key, variable);
    }
    return this.top.declared.get(key);
  }

  /** Known only once all else is compiled. */
  declarations(): readonly string[] {
    return this.top.lines;
  }

  /** The helper for a `named` value, or undefined when text cannot stand for it. */
  helperFor(named: Expr): Helper | undefined {
    const { compiled, compile } = this.helpers;
    const key = keyOf(named);
    if (!compiled.has(key)) compiled.set(key, compile(this, named));
    const helper = compiled.get(key);
    if (!helper) return undefined;
    const include = call('include', constant(helper.name), this.root);
    return { include, value: helper.read(include) };
  }

  /** A call of one of the general helpers. */
  library(name: LibraryName, argument: string): string {
    this.helpers.library.add(name);
    return call('include', constant(`${this.helpers.chart}.${name}`), argument);
  }
}
