/** Follows a finding's remedy: makes the change that it asks for, and expects the finding gone and no refusal. */
import { type Finding, OptionsError } from '../../src/core/finding';
import type { Plan } from '../../src/core/plan';
import { planOf } from './stack';

/** Settings by their dotted path. Undefined removes one. */
export type Change = Record<string, unknown>;

export function changed(options: object, change: Change): any {
  const copy = JSON.parse(JSON.stringify(options));
  for (const [path, value] of Object.entries(change)) {
    const keys = path.split('.');
    const holder = keys.slice(0, -1).reduce((above, key) => (above[key] ??= {}), copy);
    if (value === undefined) delete holder[keys.at(-1)!];
    else holder[keys.at(-1)!] = value;
  }
  return copy;
}

export const lean = (options: object): any => ({ crds: { enabled: false }, ...options });

/** What a later step than the options, such as a writer, says of a Plan. */
export type Step = (plan: Plan) => readonly Finding[];

export function findingsOf(options: object, step: Step = () => []): readonly Finding[] {
  try {
    const plan = planOf(lean(options));
    return [...plan.warnings, ...step(plan)];
  } catch (error) {
    if (error instanceof OptionsError) return error.findings;
    throw error;
  }
}

/** A finding's field, or else its check; options that have it; and for each phrase of its remedy the change that it asks for. */
export type Case = [field: string, options: object, ways: Record<string, Change>];

export function follow([field, options, ways]: Case, step?: Step): void {
  const [first = ''] = Object.keys(ways);
  const atField = findingsOf(options, step).filter((each) => each.check === field || each.field?.endsWith(field));
  const finding = atField.find(({ remedy }) => remedy?.includes(first)) ?? atField[0];
  for (const [phrase, change] of Object.entries(ways)) {
    expect(finding?.remedy).toContain(phrase);
    const left = findingsOf(changed(options, change), step).filter(
      (each) => each.severity === 'error' || (each.message === finding?.message && each.field === finding.field),
    );
    expect({ phrase, left }).toEqual({ phrase, left: [] });
  }
}

const TITLE = 'following the remedy for %s ends the finding, and meets no refusal';
export const followEach = (cases: Case[], step?: Step): void =>
  test.each(cases)(TITLE, (...each) => follow(each, step));
