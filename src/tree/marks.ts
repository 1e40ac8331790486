import type { IConstruct } from 'constructs';
import type { Check } from '../core/check';
import type { ComponentTemplate } from './definition';
import { type Finding, type Location, UmbrellaError } from '../core/finding';
import { type Phase, PHASES } from '../core/phase';
import type { AddonPlace, ExternalReference, HelmHook, Plan, PlanComponent } from '../core/plan';

/**
 * What a construct tells the tree walk. The command reads these from the app's own copy of this package, which may be
 * of an earlier release (see `core/protocol.ts`). So a mark keeps its name and shape, and whatever one copy needs only
 * for itself does not belong here.
 */
export interface Marks {
  /** Absent in the first release, whose marks `cli/app/first-release.ts` brings up to date. */
  readonly formatVersion?: 2;
  /** Holds for everything below the construct too. */
  readonly phase?: Phase;
  readonly external?: readonly ExternalReference[];
  /** The user's own checks, for the stack that it is in, or for all. */
  readonly checks?: readonly Check[];
  /** On an included manifest: its file and line. */
  readonly location?: Location;
  readonly warnings?: readonly Finding[];
  /** Set once the warnings have been shown or passed on. */
  readonly warned?: boolean;
  /** Its validations only arrange things for a stock App, so the tree walk leaves them out. */
  readonly stockOnly?: boolean;
  /** On an app: what must happen to its tree before any object is serialized. */
  readonly prepare?: () => void;
  readonly stack?: Pick<Plan, 'namespace' | 'version' | 'options' | 'emptyInputs' | 'imageLock'>;
  /** On a stack: its components, switched on or not, with install-time options left open. */
  readonly templates?: () => readonly ComponentTemplate[];
  readonly component?: PlanComponent;
  /** On a component: its objects, which in a stack live in the charts of their phases and not below it. */
  readonly objects?: readonly IConstruct[];
  /** On an object: the component that made it, and the id of the part. */
  readonly owner?: { readonly construct: IConstruct; readonly part: string };
  /** On an object of an add-on, as the Plan has them. */
  readonly addon?: AddonPlace;
  readonly hook?: HelmHook;
  /** On an object that is left out where anything else in the stack has the same one. */
  readonly fallback?: boolean;
}

// A registered symbol, since the command and the user's app may each have their own copy of this package.
const MARKS = Symbol.for('cdk8s-umbrella.marks');
type Marked = IConstruct & { [MARKS]?: Marks };

export function marksOf(construct: IConstruct): Marks | undefined {
  return (construct as Marked)[MARKS];
}

const ownMarks = (construct: IConstruct): Marks => ((construct as Marked)[MARKS] ??= { formatVersion: 2 });

/** Sets some of a construct's marks, and keeps its others. */
export function mark(construct: IConstruct, marks: Marks): void {
  Object.assign(ownMarks(construct), marks);
}

/** Sets a mark that depends on what the app does later, and so is worked out each time that it is read. */
export function markLazily<Key extends keyof Marks>(construct: IConstruct, key: Key, get: () => Marks[Key]): void {
  Object.defineProperty(ownMarks(construct), key, { get });
}

/** Adds a step to the `prepare` mark of a construct's app. */
export function beforeSerializing(construct: IConstruct, step: () => void): void {
  const { root } = construct.node;
  const earlier = marksOf(root)?.prepare;
  mark(root, { prepare: () => (earlier?.(), step()) });
}

/** Puts an object, or all objects below a construct, in a phase other than that of their kind. */
export function setPhase(construct: IConstruct, phase: Phase): void {
  if (!PHASES.includes(phase)) {
    throw new UmbrellaError(`${construct.node.path}: ${String(phase)} is not a phase. Use a member of Phase.`);
  }
  if (marksOf(construct)?.component) {
    throw new UmbrellaError(
      `${construct.node.path}: a component spans several phases, and cannot be put in one.\n  Pass one of its objects, from object(kind), or use addDependency.`,
    );
  }
  mark(construct, { phase });
}

/** States that something which an object refers to is made elsewhere, so that checks do not look for it. */
export function declareExternal(construct: IConstruct, reference: ExternalReference): void {
  mark(construct, { external: [...(marksOf(construct)?.external ?? []), reference] });
}
