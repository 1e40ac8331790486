import type { AuthRules } from '../../../imports';
import { and, count, each, eq, get, gt, includes, join, not, or, text, type Val, when } from '../../values';
import { currentOf, derive, guarded } from '../../values/token';
import type { PendingConstruct } from '../pending-construct';
import { allOf, celLiteral, checkedAudiences, passOnUser } from './identity';

/** A ServiceAccount, User or Group, as a RoleBinding names it. */
export interface PlainSubject {
  readonly kind: string;
  readonly name: string;
  /** A ServiceAccount needs one. */
  readonly namespace?: string;
}

/** A cdk8s-plus `ServiceAccount`, `User` or `Group`, or the same as plain data. */
export type SubjectLike = PlainSubject | { toSubjectConfiguration(): PlainSubject };

/** The options of `AuthPolicy.kubernetesToken`. */
export interface KubernetesTokenOptions {
  /** Who may call. */
  readonly subjects: readonly SubjectLike[];
  /** A token must have been issued for one of these, as by `kubectl create token --audience`. */
  readonly audiences: readonly string[];
}

const USER = 'auth.identity.user';
const KINDS = ['ServiceAccount', 'User', 'Group'];

export function plainSubject(subject: SubjectLike): PlainSubject {
  const given: SubjectLike = Object(subject);
  return 'toSubjectConfiguration' in given ? given.toSubjectConfiguration() : given;
}

function checkSubject(pending: PendingConstruct, field: string, { kind, name, namespace }: PlainSubject): void {
  if (!kind || !name) {
    const remedy = "Give a cdk8s-plus subject, or one such as { kind: 'User', name: 'alice' }.";
    throw pending.error(field, 'a subject needs a kind and a name.', remedy);
  }
  if (!KINDS.includes(kind)) {
    throw pending.error(field, `${kind} ${name} is not a subject.`, 'Give a ServiceAccount, User or Group.');
  }
  if (kind === 'ServiceAccount' && !namespace) {
    const cause = `ServiceAccount ${name} has no namespace, and that is part of its user name.`;
    throw pending.error(field, cause, 'Give it one.');
  }
}

/** What `checkSubject` asks, for a subject that a chart's user gives. */
function isWhole(subject: Val<PlainSubject>): Val<boolean> {
  const has = (key: keyof PlainSubject): Val<boolean> => not(eq(text`${get(subject, key)}`, ''));
  const kind = get(subject, 'kind');
  return and(includes(KINDS, kind), has('name'), or(not(eq(kind, 'ServiceAccount')), has('namespace')));
}

function checkedSubjects(pending: PendingConstruct, given: readonly SubjectLike[]): readonly PlainSubject[] {
  const subjects = Array.isArray(given) ? given.map(plainSubject) : (given as readonly PlainSubject[]);
  const current = currentOf(subjects);
  if (!Array.isArray(current) || current.length === 0) {
    throw pending.error('subjects', 'with no subject, nobody could call.', 'List a ServiceAccount, User or Group.');
  }
  current.forEach((subject, index) => checkSubject(pending, `subjects[${index}]`, Object(subject)));
  return guarded(subjects, {
    holds: (all) => and(gt(count(all), 0), not(includes(each(all, isWhole), false))),
    message: 'would leave a policy with no subject, or an incomplete one',
    remedy: 'A subject has the kind ServiceAccount, User or Group, and a name. A ServiceAccount also has a namespace.',
  });
}

/** The CEL test that a caller is the subject. */
function testFor(subject: Val<PlainSubject>): Val<string> {
  const [kind, name] = [get(subject, 'kind'), text`${get(subject, 'name')}`];
  const username = when(eq(kind, 'User'), name, text`system:serviceaccount:${get(subject, 'namespace')}:${name}`);
  return when(
    eq(kind, 'Group'),
    text`has(${USER}.groups) && ${celLiteral(name)} in ${USER}.groups`,
    text`${USER}.username == ${celLiteral(username)}`,
  );
}

export function kubernetesRules(pending: PendingConstruct, options: KubernetesTokenOptions): AuthRules {
  const audiences = checkedAudiences(pending, options.audiences);
  const isSubject = derive(checkedSubjects(pending, options.subjects), (all) => join(each(all, testFor), ' || '));
  return {
    authentication: { 'kubernetes-token': { kubernetesTokenReview: { audiences } } },
    authorization: { subjects: allOf(isSubject) },
    response: passOnUser(`${USER}.username`),
  };
}
