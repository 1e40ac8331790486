/** An error stops the run. A warning is a risk, or depends on something outside the input. */
export type Severity = 'error' | 'warning';

/** Where a finding is: a place in a file, a construct, or both. */
export interface Location {
  readonly file?: string;
  /** Counted from 1. */
  readonly line?: number;
  /** The construct's path in the cdk8s tree. */
  readonly path?: string;
}

/** One thing wrong with the options or the manifests. */
export interface Finding {
  /** The stable id of the check that found it, or `options`. */
  readonly check: string;
  readonly severity: Severity;
  readonly location: Location;
  /** The object at fault, such as `Service default/api`. */
  readonly object?: string;
  /** The option or field at fault, such as `trustee.tenants[0].name`. */
  readonly field?: string;
  /** The cause. */
  readonly message: string;
  /** What to do about it. */
  readonly remedy?: string;
}

/** A path of keys as findings spell it. */
export function fieldName(path: readonly (string | number)[]): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index ? `.${key}` : key)).join('');
}

/** A finding as text: place, subject and cause on one line, and the remedy below. */
export function formatFinding({ check, severity, location, object, field, message, remedy }: Finding): string {
  const place = location.file ? location.file + (location.line ? `:${location.line}` : '') : location.path;
  const line = [severity, place, object, field, message].filter(Boolean).join(': ');
  return `${line}${check === 'options' ? '' : ` [${check}]`}${remedy ? `\n  ${remedy}` : ''}`;
}

/** A fault that the user can mend. The command prints its message with no stack trace. */
export class UmbrellaError extends Error {
  /** @param exitCode 1 for a failed check or rollout, 2 (the default) for a wrong call or unusable options. */
  constructor(
    message: string,
    readonly exitCode: 1 | 2 = 2,
  ) {
    super(message);
    this.name = 'UmbrellaError';
  }
}

/** Options that cannot be used. It lists every problem, not only the first. */
export class OptionsError extends UmbrellaError {
  constructor(readonly findings: readonly Finding[]) {
    super(findings.map(formatFinding).join('\n'));
    this.name = 'OptionsError';
  }
}

/** Checks found errors in the manifests. */
export class CheckError extends UmbrellaError {
  constructor(readonly findings: readonly Finding[]) {
    super(findings.map(formatFinding).join('\n'), 1);
    this.name = 'CheckError';
  }
}
