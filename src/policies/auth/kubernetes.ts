import type { AuthRules } from '../../../imports';
import type { Site } from '../site';
import { allOf, celLiteral, checkAudiences, passOnUser } from './identity';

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

export function kubernetesRules(site: Site, { subjects, audiences }: KubernetesTokenOptions): AuthRules {
  checkAudiences(site, audiences);
  if (!Array.isArray(subjects) || subjects.length === 0) {
    throw site.error('subjects', 'with no subject, nobody could call.', 'List a ServiceAccount, User or Group.');
  }
  const tests = subjects.map((subject: SubjectLike, index) => {
    const given: Partial<PlainSubject> | { toSubjectConfiguration(): PlainSubject } = Object(subject);
    const { kind, name, namespace } = 'toSubjectConfiguration' in given ? given.toSubjectConfiguration() : given;
    if (!kind || !name) {
      const remedy = "Give a cdk8s-plus subject, or one such as { kind: 'User', name: 'alice' }.";
      throw site.error(`subjects[${index}]`, 'a subject needs a kind and a name.', remedy);
    }
    if (kind === 'Group') return `has(${USER}.groups) && ${celLiteral(name)} in ${USER}.groups`;
    if (kind === 'User') return `${USER}.username == ${celLiteral(name)}`;
    if (kind !== 'ServiceAccount') {
      throw site.error(
        `subjects[${index}]`,
        `${kind} ${name} is not a subject.`,
        'Give a ServiceAccount, User or Group.',
      );
    }
    if (!namespace) {
      const cause = `ServiceAccount ${name} has no namespace, and that is part of its user name.`;
      throw site.error(`subjects[${index}]`, cause, 'Give it one.');
    }
    return `${USER}.username == ${celLiteral(`system:serviceaccount:${namespace}:${name}`)}`;
  });
  return {
    authentication: { 'kubernetes-token': { kubernetesTokenReview: { audiences } } },
    authorization: { subjects: allOf(tests.join(' || ')) },
    response: passOnUser(`${USER}.username`),
  };
}
