import type { Finding, Severity } from '../../core/finding';
import { displayName } from '../../core/manifest';
import type { Session } from '../session';
import type { Item, Survey } from '../rollout/survey';

/** `migrate` allows what it is there to mend. */
export type Mode = 'apply' | 'migrate';

/** What a check found, before it is given the check's id. */
export type PreflightFinding = Omit<Finding, 'check'>;

/** One question to the cluster. It only reads. */
export interface PreflightCheck {
  readonly id: string;
  run(session: Session, survey: Survey, mode: Mode): Promise<PreflightFinding[]> | PreflightFinding[];
}

export function finding(
  severity: Severity,
  subject: Item | string | undefined,
  message: string,
  remedy: string,
): PreflightFinding {
  const object = typeof subject === 'object' ? displayName(subject.manifest) : subject;
  return { severity, location: typeof subject === 'object' ? subject.source.location : {}, object, message, remedy };
}
