import type { IConstruct } from 'constructs';
import { checkPlan } from '../checks';
import type { ComponentTemplate } from '../tree/definition';
import { CheckError, type Finding, OptionsError, UmbrellaError } from '../core/finding';
import { marksOf } from '../tree/marks';
import type { Plan } from '../core/plan';
import { type Exposure, exposureOf } from './exposure';
import { type Format, FORMATS } from './formats';
import { verifyStandIns } from './stand-ins';
import type { OutputFile } from './writer';

/** Plans, and the apps that they were built from. */
export interface Source {
  readonly apps: readonly IConstruct[];
  readonly plans: readonly Plan[];
  /** Whether each stack gets a folder. @default when there are several */
  readonly fleet?: boolean;
  /** By Plan name, for stacks from files: gives a finding about an option its file and line. */
  readonly locators?: ReadonlyMap<string, (finding: Finding) => Finding>;
}

/** Passes on every warning about the Plans, then throws a `CheckError` with all errors, if there are any. */
export function verify(plans: readonly Plan[], warn: (finding: Finding) => void): void {
  const findings = plans.flatMap((plan) => [...plan.warnings, ...checkPlan(plan)]);
  for (const finding of findings) if (finding.severity === 'warning') warn(finding);
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new CheckError(errors);
}

export function formatNamed(name: string): Format {
  if (Object.hasOwn(FORMATS, name)) return FORMATS[name as keyof typeof FORMATS];
  throw new UmbrellaError(`"${name}" is not a format\n  Use one of: ${Object.keys(FORMATS).join(', ')}.`);
}

export const isFleet = ({ plans, fleet = plans.length > 1 }: Source): boolean => fleet;

/** The files of a lone stack, or of a fleet with a folder for each stack. */
export function* render(source: Source, format: Format, warn: (finding: Finding) => void): Generator<OutputFile> {
  const { apps, plans, locators } = source;
  const write = format.load();
  const names = new Set<string>();
  for (const plan of plans) {
    if (names.has(plan.name)) {
      throw new UmbrellaError(`Two stacks are named "${plan.name}"\n  Give each its own id, which names its folder.`);
    }
    names.add(plan.name);
    const folder = isFleet(source) ? plan.name : '';
    const locate = locators?.get(plan.name) ?? ((finding: Finding) => finding);
    const context = {
      folder,
      warn: (it: Finding) => warn(locate(it)),
      templates: () => templatesOf(apps, plan),
      exposure: (): Exposure => exposureOf(apps, plan),
    };
    try {
      verifyStandIns(plan, format.resident);
      for (const [path, text] of write(plan, context)) yield [folder ? `${folder}/${path}` : path, text];
    } catch (error) {
      throw error instanceof OptionsError ? new OptionsError(error.findings.map(locate)) : error;
    }
  }
}

/** By the apps of a source: their stacks. Looking through a whole fleet for each of its stacks would be quadratic. */
const stacks = new WeakMap<Source['apps'], readonly IConstruct[]>();

/** A stack's components, with their install-time options left open. */
export function templatesOf(apps: Source['apps'], plan: Plan): readonly ComponentTemplate[] {
  const all = stacks.get(apps) ?? apps.flatMap(({ node }) => node.findAll()).filter((each) => marksOf(each)?.stack);
  stacks.set(apps, all);
  const stack = all.find(({ node }) => node.id === plan.name);
  return (stack && marksOf(stack)?.templates?.()) ?? [];
}
