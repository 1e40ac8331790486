import { dig } from '../core/manifest';
import { Expr, type Open } from './expr';
import { and, type Condition } from './index';

/** Where an option is. */
export type Path = readonly (string | number)[];

/** A condition under which options are refused or warned about. */
export interface OptionRule {
  readonly severity: 'error' | 'warning';
  readonly condition: Condition;
  readonly path: Path;
  readonly message: string;
  readonly remedy: string;
}

/** What one rendering did with the options. */
export class OptionUsage {
  /** In a plain rendering the rules that were broken; for a chart also those that an install could break. */
  readonly rules: OptionRule[] = [];
  /** For a chart: the options that land in templates. */
  readonly bound: Path[] = [];
  /** For a chart: the options that were used as they stand. A chart must refuse these, even if they are also bound. */
  readonly fixed: Path[] = [];

  /**
   * @param deferred whether `Settings.value` leaves options open, for a chart.
   * @param reaches whether a chart's value at a path reaches this rendering. If not, the option is used as it stands.
   * @param standIn what `Settings.value` gives for an option that is left open.
   */
  constructor(
    readonly deferred: boolean,
    readonly reaches: (path: Path) => boolean = () => true,
    readonly standIn: (path: Path, current: unknown) => unknown = (path) => new Expr('ref', path),
  ) {}
}

/** A component's view of its options. How it reads one declares whether a Helm user can set it. */
export class Settings<T> {
  constructor(
    private readonly data: T | undefined,
    private readonly usage: OptionUsage,
    private readonly path: Path = [],
  ) {}

  /** An option that can be set at install time. Compute on it with the functions of `src/values`. */
  value<K extends keyof T & string>(key: K): Open<NonNullable<T[K]> | undefined> {
    const current = this.own(key) ?? undefined;
    if (!this.isOpen(key)) return current as never;
    const path = [...this.path, key];
    this.usage.bound.push(path);
    return this.usage.standIn(path, current) as never;
  }

  /** An option that can only be set at synthesis. */
  fixed<K extends keyof T & string>(key: K): T[K] | undefined {
    if (this.isOpen(key)) this.usage.fixed.push([...this.path, key]);
    return this.own(key);
  }

  /** An option as it stands at synthesis, which a chart may still change. Use it only where that is bounded or harmless. */
  atSynthesis<K extends keyof T & string>(key: K): T[K] | undefined {
    return this.own(key);
  }

  section<K extends keyof T & string>(key: K): Settings<NonNullable<T[K]>> {
    return new Settings(this.own(key) ?? undefined, this.usage, [...this.path, key]);
  }

  /** A name for `named` that is this section's own, such as `authorino.operator.replicas`. */
  nameOf(key: string): string {
    return this.usage.deferred ? [...this.path, key].join('.') : key;
  }

  /** Refuses the options when the condition holds, at synthesis and in a chart. `key` may have dots. */
  refuse(condition: Condition, key: string, message: string, remedy: string): void {
    this.rule('error', condition, key, message, remedy);
  }

  /** Warns when the condition holds. */
  warn(condition: Condition, key: string, message: string, remedy: string): void {
    this.rule('warning', condition, key, message, remedy);
  }

  /** Renders something that can be switched off, so that its rules hold only while it is on. */
  whileOn<R>(enabled: Condition, render: () => R): R {
    const { rules } = this.usage;
    const before = rules.length;
    const result = render();
    rules.push(...rules.splice(before).map((rule) => ({ ...rule, condition: and(enabled, rule.condition) })));
    return result;
  }

  private isOpen(key: string): boolean {
    return this.usage.deferred && this.usage.reaches([...this.path, key]);
  }

  private own<K extends keyof T & string>(key: K): T[K] | undefined {
    return dig(this.data, key) as T[K] | undefined;
  }

  private rule(
    severity: OptionRule['severity'],
    condition: Condition,
    key: string,
    message: string,
    remedy: string,
  ): void {
    if (!condition) return;
    this.usage.rules.push({ severity, condition, path: [...this.path, ...key.split('.')], message, remedy });
  }
}
