import type { CheckExemption } from '../../imports/options';
import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { EXEMPT_PREFIX, type Subject } from '../core/check';
import { UmbrellaError } from '../core/finding';
import { marksOf } from '../tree/marks';
import type { Plan } from '../core/plan';
import { annotationsOf, append, namespaceOf, once, text } from './lib/fields';

/** By check and object name, which is empty in an entry that names none. */
const listedIn = once((plan: Plan) => {
  const listed = new Map<string, CheckExemption[]>();
  for (const entry of plan.options.checks?.exemptions ?? []) {
    append(listed, `${entry.check}/${entry.namespace ?? ''}/${entry.name ?? ''}`, entry);
  }
  return listed;
});

/** Why an object is exempt from a check, if it is. An exemption with no reason counts for nothing. */
export function exemption(subject: Subject, check: string, plan?: Plan): string | undefined {
  const annotated = text(annotationsOf(subject)[EXEMPT_PREFIX + check])?.trim();
  if (annotated) return annotated;
  const listed = plan && listedIn(plan);
  if (!listed?.size) return undefined;
  const { kind, metadata } = subject.manifest;
  return [namespaceOf(subject), '']
    .flatMap((namespace) => [metadata.name, ''].flatMap((name) => listed.get(`${check}/${namespace}/${name}`) ?? []))
    .find((entry) => (entry.kind ?? kind) === kind && entry.reason.trim())?.reason;
}

/** Lower-case words joined by dashes, short enough for the name of an annotation. */
export const CHECK_ID = /^(?=.{1,63}$)[a-z\d]+(-[a-z\d]+)*$/;

/**
 * Exempts an object, or every object that is below a construct by now, from one check. It writes an annotation, so
 * `umbrella check` honours the exemption in the synthesized YAML too.
 */
export function exempt(construct: IConstruct, check: string, reason: string): void {
  const refuse = (cause: string): never => {
    throw new UmbrellaError(`${construct.node.path}: ${cause}`);
  };
  if (typeof check !== 'string' || !CHECK_ID.test(check))
    refuse('exempt takes the id of one check, such as selector-overlap.');
  if (!text(reason)?.trim()) refuse(`the exemption from ${check} has no reason. Say why it is safe.`);
  const objects = construct.node
    .findAll()
    .flatMap((below) => [below, ...(marksOf(below)?.objects ?? [])])
    // What `ApiObject.isApiObject` asks. Importing cdk8s for it would slow down the start of `umbrella check`.
    .filter((below): below is ApiObject => Symbol.for('cdk8s.ApiObject') in below);
  if (objects.length === 0) refuse('there is no Kubernetes object here to exempt. Call exempt after creating them.');
  for (const object of objects) object.metadata.addAnnotation(EXEMPT_PREFIX + check, reason);
}
