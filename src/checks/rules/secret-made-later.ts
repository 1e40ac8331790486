import type { Subject } from '../../core/check';
import { phaseOfKind } from '../../core/kinds';
import { type Phase, phaseName, PHASES } from '../../core/phase';
import { NEEDED_BY_ANNOTATION, PHASE_ANNOTATION } from '../../core/phase-annotation';
import type { PlanObject } from '../../core/plan';
import { isSecretMaker } from '../../core/secret-makers';
import type { BuiltInCheck } from '../built-in-check';
import type { Inventory } from '../inventory';
import { isExternal } from '../lib/external';
import { annotationsOf, mention, namespaceOf, walk } from '../lib/fields';
import { isBuiltIn } from '../lib/kinds';
import { awaitedSecrets, knownMakers, makerOf } from '../lib/secret-makers';
import type { SecretUse } from '../lib/secret-uses';

/** The groups whose objects only read the Secrets that they name, but for those that the table of makers has. */
const READERS =
  /(^|\.)(kuadrant\.io|istio\.io|cert-manager\.io|envoyproxy\.io|k8s\.io|coreos\.com|confidentialcontainers\.org)$/;

function annotatedPhaseOf(subject: Subject): Phase | undefined {
  const name = annotationsOf(subject)[PHASE_ANNOTATION];
  return name === undefined ? undefined : PHASES.find((phase) => phaseName(phase) === name);
}

/** Files are applied in one step, so there only an annotation puts an object later. */
const statedPhaseOf = (subject: Subject): Phase | undefined =>
  (subject as Partial<PlanObject>).phase ?? annotatedPhaseOf(subject);

/** The user's resources of operators that nothing is known of. */
function strangersIn(input: Inventory): Subject[] {
  return [...input.kinds()]
    .filter(([{ group }]) => !isBuiltIn(group) && !READERS.test(group))
    .flatMap(([, subjects]) => subjects)
    .filter(
      (subject) => !subject.component && statedPhaseOf(subject) !== undefined && !isSecretMaker(subject.manifest),
    );
}

/** Operators name a Secret after its resource, or take its name from a field that speaks of a Secret or a target. */
function mayMake(subject: Subject, { name, namespace }: SecretUse): boolean {
  const { metadata, spec } = subject.manifest;
  const texts = new Set<unknown>();
  let isNamed = false;
  walk(spec, [], (_, value, path) => {
    texts.add(value);
    isNamed ||= value === name && /secret|destination|target|output/i.test([subject.manifest.kind, ...path].join());
  });
  const isNamesake = name === metadata.name || name.startsWith(`${metadata.name}-`);
  if (namespaceOf(subject) === namespace) return isNamed || isNamesake;
  return isNamed && (texts.has(namespace) || subject.manifest.kind.startsWith('Cluster'));
}

export const secretMadeLater: BuiltInCheck = {
  id: 'secret-made-later',
  severity: 'warning',
  summary: 'A workload needs a Secret, and the object that makes it, or seems to, is in a later phase.',
  reason:
    'Each phase must be healthy before the next one starts, so a first install would wait for ever. A resource of an ' +
    'unknown kind counts when nothing else makes the Secret, and its name or one of its fields suggests that it does.',
  remedy: `Put that object in the workload's phase or an earlier one, with \`setPhase\` or the annotation \`${PHASE_ANNOTATION}\`.`,
  run(input, report) {
    const strangers = strangersIn(input);
    const phaseOf = (subject: Subject): Phase => statedPhaseOf(subject) ?? phaseOfKind(subject.manifest);
    // Most workloads come after every maker, and need not be searched.
    const last = [...knownMakers(input), ...strangers].reduce(
      (most, maker) => Math.max(most, statedPhaseOf(maker) ?? most),
      -Infinity,
    );
    for (const use of awaitedSecrets(input, (user) => phaseOf(user) < last)) {
      const { from, field, name, namespace } = use;
      const phase = phaseOf(from);
      const isLater = (subject: Subject): boolean => (statedPhaseOf(subject) ?? phase) > phase;
      const known = makerOf(input, namespace, name);
      if (!known && isExternal(input, from, { kind: 'Secret', name, namespace })) continue;
      const makers = known ? [known] : strangers.filter((subject) => mayMake(subject, use));
      const [maker] = makers;
      if (!maker || !makers.every(isLater)) continue;
      const later = phaseName(statedPhaseOf(maker) as Phase);
      const { addon } = from as Partial<PlanObject>;
      const remedy = addon
        ? `Give that object the annotation ${NEEDED_BY_ANNOTATION}: ${addon.name}.`
        : `Put that object in the same phase, with setPhase or the annotation ${PHASE_ANNOTATION}: ${phaseName(phase)}.`;
      report(from, {
        field,
        message: `needs the Secret ${name} in the phase ${phaseName(phase)}, and ${mention(maker)}, which ${known ? 'makes it' : 'seems to make it'}, comes in ${later}`,
        remedy: known ? remedy : `${remedy} If something else makes the Secret, list it under checks.external.`,
      });
    }
  },
};
