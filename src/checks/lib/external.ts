import type { Subject } from '../../core/check';
import type { ExternalReference, Plan } from '../../core/plan';
import type { Inventory } from '../inventory';
import { annotationsOf, namespaceOf, once, text } from './fields';

/** Lists what an object refers to that is made elsewhere, as `Kind/name` or `Kind/namespace/name`, with commas. */
export const EXTERNAL_ANNOTATION = 'cdk8s-umbrella/external';

type Reference = Omit<ExternalReference, 'group'>;

/** What one object declares, through its construct or its annotation. */
export function externalsOf(subject: Subject): readonly Reference[] {
  const annotated = text(annotationsOf(subject)[EXTERNAL_ANNOTATION])?.split(',') ?? [];
  return [
    ...(subject.external ?? []),
    ...annotated.map((entry) => {
      const [kind = '', ...rest] = entry.trim().split('/');
      return { kind, name: rest.at(-1) ?? '', namespace: rest.at(-2) };
    }),
  ];
}

const listedIn = once(
  (plan: Plan) =>
    new Set(plan.options.checks?.external?.map(({ kind, namespace, name }) => `${kind}/${namespace ?? ''}/${name}`)),
);

/** Whether the object that refers to something, or the stack's options, declare it to be made elsewhere. */
export function isExternal(
  { plan }: Pick<Inventory, 'plan'>,
  from: Subject,
  { kind, name, namespace }: Reference,
): boolean {
  const listed = plan && listedIn(plan);
  if (listed?.has(`${kind}/${namespace ?? ''}/${name}`) || listed?.has(`${kind}//${name}`)) return true;
  return externalsOf(from).some(
    (other) =>
      other.kind === kind &&
      other.name === name &&
      (!namespace || (other.namespace ?? namespaceOf(from)) === namespace),
  );
}
