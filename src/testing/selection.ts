import { Construct, type IConstruct } from 'constructs';
import { type Finding, type Location, UmbrellaError } from '../core/finding';
import { displayName, type Manifest } from '../core/manifest';
import type { Plan, PlanObject } from '../core/plan';
import { buildPlans } from '../synth/plan';
import { marksOf } from '../tree/marks';

/** The root of a construct's tree. */
export function appOf(scope: IConstruct): IConstruct {
  if (Construct.isConstruct(scope)) return scope.node.root;
  const hint = scope === undefined ? ' A component that is switched off is undefined.' : '';
  throw new UmbrellaError(`this is not a construct\n  Pass an App, a stack, a component or an object.${hint}`);
}

/** The part of an app's Plans that one construct stands for. The whole app is built, since its parts affect each other. */
export class Selection {
  readonly plans: readonly Plan[];
  readonly #paths: ReadonlySet<string | undefined>;
  /** An included manifest is known by its place in a file, and not by a construct path. */
  readonly #included: ReadonlySet<Location>;
  readonly #isApp: boolean;
  readonly #stacks: readonly string[];

  constructor(scope: IConstruct) {
    this.plans = buildPlans(appOf(scope));
    const below = scope.node.findAll();
    this.#paths = new Set(below.map(({ node }) => node.path));
    this.#included = new Set(below.flatMap((each) => marksOf(each)?.location ?? []));
    this.#isApp = scope === scope.node.root;
    this.#stacks = below.filter((each) => marksOf(each)?.stack).map(({ node }) => node.id);
  }

  /** In a stack, a component's objects live in the charts of their phases, and not below the component. */
  holds({ location, component }: PlanObject): boolean {
    return this.#paths.has(location.path) || this.#paths.has(component) || this.#included.has(location);
  }

  concerns(plan: Plan, { location, object }: Finding): boolean {
    if (this.#isApp || this.#stacks.includes(plan.name) || this.#paths.has(location.path)) return true;
    if (object === undefined) return location.path === undefined;
    const isSubject = (each: PlanObject): boolean =>
      each.location.path === location.path && each.location.file === location.file;
    return plan.objects.some((each) => isSubject(each) && displayName(each.manifest) === object && this.holds(each));
  }
}

/** Copies of the objects that a construct stands for, in apply order. */
export function manifestsBelow(scope: IConstruct): Manifest[] {
  const selection = new Selection(scope);
  const objects = selection.plans.flatMap((plan) => plan.objects.filter((object) => selection.holds(object)));
  // An object outside every stack is in each of their Plans.
  const distinct = new Map(objects.map(({ location, manifest }) => [location.path ?? location, manifest]));
  // Not structuredClone: under jest its result belongs to another realm, and fails toStrictEqual.
  return [...distinct.values()].map((manifest) => JSON.parse(JSON.stringify(manifest)) as Manifest);
}
