import type { Location, Severity } from './finding';
import type { GroupKind, Manifest } from './manifest';
import type { ExternalReference, Plan } from './plan';

/** The keys that lead to a field, such as `['spec', 'ports', 0]`. */
export type FieldPath = readonly (string | number)[];

/** An object under check, from a Plan or from a file. Its fields are as the user wrote them, so of any type. */
export interface Subject {
  readonly manifest: Manifest;
  readonly location: Location;
  /** The `id` of the component that made it. Absent on the user's own objects, and on all that come from files. */
  readonly component?: string;
  /** Set on a component's object that the user wrote or patched. */
  readonly edited?: boolean;
  /** What it refers to that is declared to be made elsewhere. */
  readonly external?: readonly ExternalReference[];
  /** The line of a field, or of the nearest one above it that is written. */
  lineOf?(field: FieldPath): number | undefined;
}

/** Everything that one run checks, indexed. */
export interface CheckInput {
  /** In apply order. */
  readonly objects: readonly Subject[];
  /** Set at synthesis, where the input is the whole stack. Absent for `umbrella check`. */
  readonly plan?: Plan;
  ofKind(kind: GroupKind): readonly Subject[];
  /** An object with no namespace takes the one that it is applied to, so it is found in any. */
  find(kind: GroupKind, namespace: string | undefined, name: string): Subject | undefined;
}

/** What a check says of one object. */
export interface Problem {
  /** The cause. */
  readonly message: string;
  readonly field?: FieldPath;
  /** @default the check's remedy */
  readonly remedy?: string;
  /** @default the check's severity */
  readonly severity?: Severity;
}

export type Report = (subject: Subject, problem: Problem) => void;

/** One thing that must hold of a set of manifests. */
export interface Check {
  /** Lower-case words joined by dashes, named for the fault. Exemptions refer to it, so it never changes. */
  readonly id: string;
  readonly severity: Severity;
  /** What it finds, in one sentence. */
  readonly summary: string;
  /** Why that matters. */
  readonly reason: string;
  readonly remedy: string;
  /** Calls `report` for each problem. It may not be asynchronous. */
  run(input: CheckInput, report: Report): void;
}

/** An annotation named this and a check's id, with the reason as its value, exempts an object from that check. */
export const EXEMPT_PREFIX = 'exempt.cdk8s-umbrella/';
