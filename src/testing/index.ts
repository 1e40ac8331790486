/** `cdk8s-umbrella/testing`: what a test of a stack asserts on. It needs no particular test runner. */
import type { IConstruct } from 'constructs';
import { checkPlan } from '../checks';
import { type Finding, UmbrellaError } from '../core/finding';
import { displayName, type Manifest } from '../core/manifest';
import type { FormatName } from '../synth/formats';
import { buildPlans } from '../synth/plan';
import { formatNamed, render, verify } from '../synth/render';
import { appOf, manifestsBelow, Selection } from './selection';

export type { Access } from '../checks/effective/access';
export type { RuleGroup } from '../checks/effective/policies';
export type { ProtectionChange } from '../checks/explain/changes';
export type {
  ExplainedPath,
  ExplainedProtection,
  ExplainedRule,
  ExplainedTarget,
  Explanation,
  UnattachedRoute,
} from '../checks/explain/explanation';
export {
  explain,
  type Explainable,
  explainRequest,
  type ExplainRequestOptions,
  openRoutes,
  type OpenRoutesOptions,
  protectionChanges,
} from './explain';

/**
 * The Kubernetes objects of an app, a stack, a component or any other construct, in the order in which they are
 * applied. They are the ones that `umbrella synth` writes, as copies that a test may change. No check is run.
 */
export function manifests(scope: IConstruct): Manifest[] {
  return manifestsBelow(scope);
}

/**
 * The one object of a kind among `manifests(scope)`. It throws if there is none, or more than one.
 * @param name needed only when there are several of the kind. It may be written `namespace/name`.
 */
export function manifest(scope: IConstruct, kind: string, name?: string): Manifest {
  const all = manifestsBelow(scope);
  const ofKind = all.filter((each) => each.kind === kind);
  const found = ofKind.filter(
    ({ metadata }) => name === undefined || [metadata.name, `${metadata.namespace}/${metadata.name}`].includes(name),
  );
  if (found[0] && found.length === 1) return found[0];

  const place = scope.node.path || 'The app';
  if (found.length > 0) {
    throw new UmbrellaError(`${place} has several objects of kind ${kind}\n  Name one of: ${listed(found)}.`);
  }
  const present = ofKind.length > 0 ? listed(ofKind) : [...new Set(all.map((each) => each.kind))].sort().join(', ');
  throw new UmbrellaError(`${place} has no ${kind}${name ? ` ${name}` : ''}\n  It has ${present || 'no objects'}.`);
}

const listed = (objects: readonly Manifest[]): string => objects.map((each) => displayName(each)).join(', ');

/**
 * The errors and warnings that `umbrella synth` reports, your own checks' included. For an app or a stack these are
 * all of them. For any other construct they are the ones about it, its objects, or no object in particular.
 */
export function findings(scope: IConstruct): Finding[] {
  const selection = new Selection(scope);
  const all = selection.plans.flatMap((plan) =>
    [...plan.warnings, ...checkPlan(plan)].filter((finding) => selection.concerns(plan, finding)),
  );
  // An object outside every stack is checked with each of them.
  return [...new Map(all.map((finding) => [JSON.stringify(finding), finding])).values()];
}

/** What `files` renders. */
export interface FilesOptions {
  /** @default 'yaml' */
  readonly format?: FormatName;
}

/**
 * The text of each file that `umbrella synth` writes for the app that a construct is in, by its path in the output
 * folder. Nothing is written to disk. It throws a `CheckError` if a check finds an error.
 */
export function files(scope: IConstruct, options: FilesOptions = {}): Record<string, string> {
  const format = formatNamed(options.format ?? 'yaml');
  const app = appOf(scope);
  const plans = buildPlans(app);
  const ignore = (): void => undefined;
  verify(plans, ignore);
  return Object.fromEntries(render({ apps: [app], plans }, format, ignore));
}
