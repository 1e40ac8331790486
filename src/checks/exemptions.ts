import type { Subject } from '../core/check';
import type { Plan } from '../core/plan';
import { annotationsOf, append, fields, namespaceOf, once, records, text } from './lib/fields';

/** An annotation named this and a check's id, with the reason as its value, exempts an object from that check. */
export const EXEMPT_PREFIX = 'exempt.cdk8s-umbrella/';

/** An entry of `checks.exemptions` in the stack's options. */
interface Listed {
  readonly kind?: string;
  readonly namespace?: string;
  readonly reason: string;
}

/** By check and object name, which is empty in an entry that names none. */
const listedIn = once((plan: Plan) => {
  const listed = new Map<string, Listed[]>();
  for (const entry of records(fields(plan.options.checks).exemptions)) {
    append(listed, `${String(entry.check)}/${text(entry.namespace) ?? ''}/${text(entry.name) ?? ''}`, entry as never);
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
