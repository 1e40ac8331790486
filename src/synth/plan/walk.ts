import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Check } from '../../core/check';
import { type Finding, OptionsError } from '../../core/finding';
import type { Manifest } from '../../core/manifest';
import { mark, marksOf } from '../../tree/marks';
import type { Phase } from '../../core/phase';
import type { ExternalReference, PlanComponent } from '../../core/plan';
import { advance } from '../../progress';
import { keepByDefault } from '../../tree/keep';
import { Resource } from '../../tree/resource';
import { helmConstructWarning } from './addon-hints';

/** An object as the walk finds it, with what it inherits from the constructs above it. */
export interface Found {
  readonly construct: IConstruct;
  readonly manifest: Manifest;
  /** The phase that it, or a construct above it, names. */
  readonly phase?: Phase;
  readonly external?: readonly ExternalReference[];
}

/** What is below one stack, or below none. */
export interface Region {
  readonly stack?: IConstruct;
  readonly objects: Found[];
  readonly components: PlanComponent[];
  readonly warnings: Finding[];
  readonly checks: Check[];
}

/** An app's contents. */
export interface Tree {
  readonly stacks: readonly Region[];
  readonly rest: Region;
  /** The constructs that `addDependency` was called on. */
  readonly dependents: readonly IConstruct[];
}

const region = (stack?: IConstruct): Region => ({ stack, objects: [], components: [], warnings: [], checks: [] });

/** Validates and serializes every construct once. cdk8s's own synthesis does the first again for each chart. */
export function walk(app: IConstruct): Tree {
  const stacks: Region[] = [];
  const rest = region();
  const dependents: IConstruct[] = [];
  const validated: IConstruct[] = [];

  const visit = (construct: IConstruct, into: Region, phase?: Phase, external?: readonly ExternalReference[]): void => {
    const marks = marksOf(construct);
    if (marks) {
      if (marks.stack) stacks.push((into = region(construct)));
      if (marks.component) into.components.push(marks.component);
      if (marks.checks) into.checks.push(...marks.checks);
      if (marks.warnings) {
        into.warnings.push(...marks.warnings);
        mark(construct, { warned: true });
      }
      phase = marks.phase ?? phase;
      if (marks.external) external = [...(external ?? []), ...marks.external];
    }
    if (!marks?.stockOnly) validated.push(construct);
    if (construct.node.dependencies.length > 0) dependents.push(construct);
    if (ApiObject.isApiObject(construct)) {
      advance('reading');
      keepByDefault(construct);
      into.objects.push({ construct, manifest: Resource.manifestOf(construct as ApiObject), phase, external });
    } else {
      const warning = helmConstructWarning(construct);
      if (warning) into.warnings.push(warning);
    }
    for (const child of construct.node.children) visit(child, into, phase, external);
  };
  marksOf(app.node.root)?.prepare?.();
  visit(app, rest);

  // Last, so that every warning is known to have been taken before a stack would print it.
  const errors = validated.flatMap(({ node }) =>
    node
      .validate()
      .map((message): Finding => ({ check: 'options', severity: 'error', location: { path: node.path }, message })),
  );
  if (errors.length > 0) throw new OptionsError(errors);
  return { stacks, rest, dependents };
}
