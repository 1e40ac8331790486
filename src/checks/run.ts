import type { Check, Problem, Subject } from '../core/check';
import { fieldName, type Finding, UmbrellaError } from '../core/finding';
import { displayName } from '../core/manifest';
import { advance } from '../progress';
import { summedByAddon } from './addons';
import { exemption } from './exemptions';
import { Inventory, type Surroundings } from './inventory';
import { append } from './lib/fields';
import { LibraryError } from './lib/library';
import { controllerOf, isOnlyMetadata, isPartial } from './lib/partial';
import type { BuiltInCheck, BuiltInProblem } from './built-in-check';
import { BUILT_IN_CHECKS } from './rules';

/** What came of checking some objects. */
export interface CheckRun {
  /** In the order of the objects. */
  readonly findings: Finding[];
  /** What would have been findings, each with the reason of its exemption. */
  readonly exempted: (Finding & { readonly exemption: string })[];
  readonly checks: readonly Omit<Check, 'run'>[];
}

function toFinding(subject: Subject, check: BuiltInCheck, { field, message, remedy, severity }: Problem): Finding {
  const line = field?.length ? subject.lineOf?.(field) : undefined;
  return {
    check: check.id,
    severity: severity ?? check.severity,
    location: line ? { ...subject.location, line } : subject.location,
    object: displayName(subject.manifest),
    ...(field?.length ? { field: fieldName(field) } : {}),
    message,
    remedy: remedy ?? check.remedy,
  };
}

/** A problem as it stands for a manifest that may be only a part of its object. */
function allowingForParts(subject: Subject, problem: BuiltInProblem, inStack: boolean): Problem | undefined {
  if (!problem.incomplete) return problem;
  const partial = isPartial(subject);
  if (partial === 'yes') return undefined;
  const controller = !inStack && problem.field?.at(-1) === 'image' && controllerOf(subject.manifest);
  if (controller)
    return { ...problem, severity: 'warning', message: `${problem.message}, unless ${controller} fills it in` };
  if (partial === 'no' && !(inStack && isOnlyMetadata(subject))) return problem;
  return {
    ...problem,
    severity: 'warning',
    message: `${problem.message}, unless this only adds to an object that exists`,
  };
}

function allChecks(own: readonly Check[]): readonly BuiltInCheck[] {
  const checks = new Map<string, BuiltInCheck>();
  for (const check of new Set([...BUILT_IN_CHECKS, ...own])) {
    if (checks.has(check.id)) throw new UmbrellaError(`Two checks have the id ${check.id}. Give yours another.`);
    checks.set(check.id, check);
  }
  return [...checks.values()];
}

/** Runs the built-in checks and the user's. A check that throws is an error, and the others still run. */
export function runChecks(objects: readonly Subject[], surroundings: Surroundings = {}): CheckRun {
  const input = new Inventory(objects, surroundings);
  const run: CheckRun = { findings: [], exempted: [], checks: allChecks(surroundings.checks ?? []) };
  const problems = new Map<Subject, (readonly [BuiltInCheck, Problem])[]>();
  for (const check of run.checks as readonly BuiltInCheck[]) {
    advance('checking');
    try {
      const result: unknown = check.run(input, (subject, problem) => {
        if (!subject?.manifest || typeof problem?.message !== 'string') {
          throw new Error('report takes one of the objects of the input, and { message }');
        }
        if (problem.severity !== undefined && problem.severity !== 'error' && problem.severity !== 'warning') {
          throw new Error('a severity is "error" or "warning"');
        }
        if (problem.field !== undefined && !Array.isArray(problem.field)) {
          throw new Error("a field is a list of keys, such as ['spec', 'replicas']");
        }
        const reviewed = surroundings.review ? surroundings.review(subject, check.id, problem) : problem;
        const standing = reviewed && allowingForParts(subject, reviewed, input.plan !== undefined);
        if (standing) append(problems, subject, [check, standing]);
      });
      if (result instanceof Promise) {
        result.catch(() => undefined);
        throw new Error('its run function is asynchronous');
      }
    } catch (error) {
      if (error instanceof LibraryError) throw error;
      const message = `the check did not finish: ${(error as Error | undefined)?.message ?? String(error)}`;
      const remedy = BUILT_IN_CHECKS.includes(check)
        ? 'This is a fault in umbrella. Please report it.'
        : 'Correct the check.';
      run.findings.push({ check: check.id, severity: 'error', location: {}, message, remedy });
    }
  }

  // Object by object, since finding a field's line means parsing its document again.
  const flush = (subject: Subject): void => {
    for (const [check, problem] of problems.get(subject) ?? []) {
      const [finding, reason] = [toFinding(subject, check, problem), exemption(subject, check.id, input.plan)];
      if (reason) run.exempted.push({ ...finding, exemption: reason });
      else run.findings.push(finding);
    }
    problems.delete(subject);
  };
  for (const subject of objects) if (problems.has(subject)) flush(subject);
  for (const subject of [...problems.keys()]) flush(subject);
  return input.plan ? { ...run, findings: summedByAddon(run.findings, input.plan) } : run;
}
