/** A Plan as a KuadrantStack resource, from which the controller makes the same objects. */
import { isDeepStrictEqual } from 'node:util';
import { STACK_RESOURCE } from '../../apis/stack-resource';
import { checkPlan } from '../../checks';
import { some } from '../../core/count';
import { CheckError, type Finding, OptionsError } from '../../core/finding';
import { phaseOfKind } from '../../core/kinds';
import { displayName, identityOf, isKind, type Manifest } from '../../core/manifest';
import { phaseName } from '../../core/phase';
import { annotatedPhase, PHASE_ANNOTATION } from '../../core/phase-annotation';
import type { Plan, PlanObject } from '../../core/plan';
import { fileOptionsIn, NO_FILES } from '../../stack-file/spec';
import { MANAGED_BY } from '../../values/labels';
import { annotate, ownLabels } from '../gitops/marks';
import { optionProblem } from '../gitops/settings';
import { planOfSpec } from './spec';

/** Not the stack's id: a new name would be a second resource, beside the one in the cluster. */
const NAME = 'kuadrant';
/** etcd takes 1.5 MiB for an object, and the status and the managed fields need room too. */
const MAX_SPEC_BYTES = 1_000_000;

/** Whether the user wrote it. The stack's own Namespaces belong to no component either. */
function isUsers({ component, manifest: { kind, metadata } }: PlanObject): boolean {
  const label = (key: string) => metadata.labels?.[`app.kubernetes.io/${key}`];
  return (
    !component && !(kind === 'Namespace' && label('managed-by') === MANAGED_BY && label('component') === 'namespace')
  );
}

/** An app gives an object its phase with code, and a manifest needs an annotation for that. */
function withPhase({ manifest, phase, tenant, location }: PlanObject): Manifest {
  const own = annotatedPhase(manifest, () => location) ?? phaseOfKind(manifest);
  return tenant || own === phase ? manifest : annotate(manifest, { [PHASE_ANNOTATION]: phaseName(phase) });
}

/** The options, with what was read from files or computed by an app written out. */
function specOf(plan: Plan): Record<string, unknown> {
  const {
    include: _include,
    extraObjects: _extra,
    vendorDir: _vendorDir,
    custom: _custom,
    imageLock: _lock,
    ...options
  } = plan.options;
  const own = plan.objects.filter(isUsers);
  const problems: Finding[] = [
    ...fileOptionsIn(options).map((field) => {
      const remedy = 'Remove it, or run this stack with umbrella apply. Add-ons can go in a stack of their own.';
      return optionProblem(plan, field, NO_FILES, remedy);
    }),
    ...own
      .filter(({ manifest }) => isKind(manifest, { group: '', kind: 'Secret' }))
      .map(({ manifest, location }) => ({
        check: 'options',
        severity: 'error' as const,
        location,
        object: displayName(manifest),
        message: `would be written into the ${STACK_RESOURCE.kind} resource, which is not protected as a Secret is`,
        remedy: 'Take it out of the stack, and create it yourself.',
      })),
  ];
  if (problems.length > 0) throw new OptionsError(problems);
  const imageDigests = plan.imageLock?.digests;
  return {
    ...options,
    ...(imageDigests && { imageDigests }),
    ...(own.length > 0 && { extraObjects: own.map(withPhase) }),
  };
}

/** What an app's code did to the components is not in the options, and must not be lost unseen. */
function refuseDifferences(plan: Plan, fromSpec: Plan): void {
  const [wanted, got] = [plan, fromSpec].map(
    ({ objects }) => new Map(objects.map((it) => [identityOf(it.manifest), isUsers(it) ? withPhase(it) : it.manifest])),
  ) as [Map<string, Manifest>, Map<string, Manifest>];
  const asJson = (manifest?: Manifest): unknown => manifest && JSON.parse(JSON.stringify(manifest));
  const differing = [...new Map([...got, ...wanted])]
    .filter(([id]) => wanted.get(id) !== got.get(id) && !isDeepStrictEqual(asJson(wanted.get(id)), asJson(got.get(id))))
    .map(([, manifest]) => displayName(manifest));
  if (differing.length === 0) return;
  const message = `the controller has only the options, and they do not give what the app makes of ${some(differing, 8)}`;
  const remedy =
    'Set components through the options of KuadrantStack, change their objects with "patches", and give each of your own objects a namespace.';
  throw new OptionsError([{ check: 'options', severity: 'error', location: { path: plan.name }, message, remedy }]);
}

export function stackResource(plan: Plan): Manifest {
  const spec = specOf(plan);
  const size = Buffer.byteLength(JSON.stringify(spec));
  if (size > MAX_SPEC_BYTES) {
    const message = `the options and your own objects come to ${size} bytes, and the resource has room for ${MAX_SPEC_BYTES}`;
    const remedy = 'Apply your own objects apart from the stack, or move what tenants share to their defaults.';
    throw new OptionsError([{ check: 'options', severity: 'error', location: { path: plan.name }, message, remedy }]);
  }
  const fromSpec = planOfSpec(spec, NAME);
  refuseDifferences(plan, fromSpec);
  // An app can exempt an object from a check with code, which the controller does not have either.
  const errors = checkPlan(fromSpec).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new CheckError(errors);
  const { apiVersion, kind } = STACK_RESOURCE;
  return { apiVersion, kind, metadata: { name: NAME, labels: ownLabels(NAME) }, spec };
}
