import { type Finding, OptionsError, type Severity } from '../../core/finding';

/** Words the faults of one add-on, and keeps its warnings. */
export class Problems {
  readonly warnings: Finding[] = [];

  /** @param field what findings call its options, such as `addons[0]`. */
  constructor(
    private readonly path: string,
    readonly field: string,
  ) {}

  /** @param key the option at fault, if it is not the add-on as a whole. */
  error(key: string | undefined, message: string, remedy: string): OptionsError {
    return new OptionsError([this.finding('error', key, message, remedy)]);
  }

  warn(key: string | undefined, message: string, remedy: string): void {
    this.warnings.push(this.finding('warning', key, message, remedy));
  }

  private finding(severity: Severity, key: string | undefined, message: string, remedy: string): Finding {
    const field = key ? `${this.field}.${key}` : this.field;
    return { check: 'options', severity, location: { path: this.path }, field, message, remedy };
  }
}
