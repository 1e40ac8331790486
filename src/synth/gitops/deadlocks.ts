import { Inventory } from '../../checks/inventory';
import { isExternal } from '../../checks/lib/external';
import { type Fields, fields, records, specOf, text } from '../../checks/lib/fields';
import { apps, core, GATEWAY } from '../../checks/lib/kinds';
import { makerOf } from '../../checks/lib/secret-makers';
import { secretUses } from '../../checks/lib/secret-uses';
import { CONTAINER_LISTS, operandPods, writtenPods } from '../../checks/lib/workloads';
import type { Subject } from '../../core/check';
import { formatFinding, UmbrellaError } from '../../core/finding';
import { dig, displayName, type GroupKind, type Manifest } from '../../core/manifest';
import { Phase, phaseName } from '../../core/phase';
import { PHASE_ANNOTATION } from '../../core/phase-annotation';
import type { Plan, PlanObject } from '../../core/plan';
import { onlyFillsIn, secretsMadeBy } from '../../core/secret-makers';
import { referencesByVerb } from './references';

type Dependency = readonly [kind: GroupKind, name: string | undefined];

const CLAIM = core('PersistentVolumeClaim');
const CERTIFICATE: GroupKind = { group: 'cert-manager.io', kind: 'Certificate' };

/** What a pod cannot start without. */
function dependenciesOfPod(spec: Fields): Dependency[] {
  const need = (kind: string, ref: unknown, key = 'name'): Dependency => [
    core(kind),
    fields(ref).optional === true ? undefined : text(fields(ref)[key]),
  ];
  const containers = CONTAINER_LISTS.flatMap((list) => records(spec[list]));
  const volumes = records(spec.volumes);
  return [
    need('ServiceAccount', spec, 'serviceAccountName'),
    ...volumes.flatMap(({ configMap, secret, persistentVolumeClaim }) => [
      need('ConfigMap', configMap),
      need('Secret', secret, 'secretName'),
      need(CLAIM.kind, persistentVolumeClaim, 'claimName'),
    ]),
    ...volumes
      .flatMap(({ projected }) => records(fields(projected).sources))
      .flatMap(({ configMap, secret }) => [need('ConfigMap', configMap), need('Secret', secret)]),
    ...containers
      .flatMap(({ env, envFrom }) => [...records(env).map(({ valueFrom }) => fields(valueFrom)), ...records(envFrom)])
      .flatMap((from) => [
        need('ConfigMap', from.configMapKeyRef ?? from.configMapRef),
        need('Secret', from.secretKeyRef ?? from.secretRef),
      ]),
  ];
}

/** The gateways that an ACME issuer answers its challenges through. Of several solvers, we cannot tell which is used. */
function challengeGateways(issuer: Subject): readonly Fields[] {
  const solvers = records(fields(specOf(issuer).acme).solvers);
  return solvers.length === 1 ? records(dig(solvers[0], 'http01', 'gatewayHTTPRoute', 'parentRefs')) : [];
}

/** Calls back with each object, and each other one in the input that it cannot become healthy without. */
export function forEachDependency(input: Inventory, visit: (waiter: PlanObject, needed: PlanObject) => void): void {
  const wait = (waiter: PlanObject, [kind, name]: Dependency, namespace = waiter.manifest.metadata.namespace) => {
    if (!name) return;
    const needed = input.find(kind, namespace, name) ?? (kind.kind === 'Secret' && makerOf(input, namespace, name));
    if (needed) visit(waiter, needed as PlanObject);
  };
  for (const { subject, spec } of writtenPods(input)) {
    // A CronJob is healthy before any pod of it has run.
    if (subject.manifest.kind !== 'CronJob')
      for (const need of dependenciesOfPod(spec)) wait(subject as PlanObject, need);
  }
  for (const certificate of input.ofKind(CERTIFICATE)) {
    const { kind, name } = fields(specOf(certificate).issuerRef);
    const issuerKind = { group: CERTIFICATE.group, kind: text(kind) ?? 'Issuer' };
    wait(certificate as PlanObject, [issuerKind, text(name)]);
    const issuer = input.find(issuerKind, certificate.manifest.metadata.namespace, text(name) ?? '');
    for (const { name, namespace } of issuer ? challengeGateways(issuer) : []) {
      wait(certificate as PlanObject, [GATEWAY, text(name)], text(namespace));
    }
  }
  for (const to of Object.values(referencesByVerb(input)).flat())
    wait(to.from as PlanObject, [to, to.name], to.namespace);
  // A resource that an operator turns into a workload is ready only once that workload has its Secrets.
  const owners = new Set(operandPods(input).map(({ subject }) => subject));
  for (const { from, name, namespace } of secretUses(input)) {
    if (owners.has(from)) wait(from as PlanObject, [core('Secret'), name], namespace);
  }
}

/** A tenant is applied in one step, so only the objects outside the tenants can hold each other up. */
const objectsOutsideTenants = (plan: Plan): Inventory =>
  new Inventory(
    plan.objects.filter(({ tenant }) => tenant === undefined),
    { plan },
  );

/** Whether a maker's Secret exists without it: it only fills that in, or the user declares it to be made elsewhere. */
function isThereAlready(plan: Plan, waiter: PlanObject, { manifest }: PlanObject): boolean {
  const isDeclared = ({ metadata }: Manifest) => isExternal({ plan }, waiter, { ...metadata, kind: 'Secret' });
  return onlyFillsIn(manifest) || secretsMadeBy(manifest).some(isDeclared);
}

/** Refuses a Plan in which a phase can only become healthy after a later one, which would never start. */
export function refuseDeadlocks(plan: Plan): void {
  const problems = new Set<string>();
  forEachDependency(objectsOutsideTenants(plan), (waiter, needed) => {
    if (needed.phase <= waiter.phase || isThereAlready(plan, waiter, needed)) return;
    // A component keeps its phases.
    const [moved, stays] = waiter.component ? [needed, waiter] : [waiter, needed];
    problems.add(
      formatFinding({
        check: 'options',
        severity: 'error',
        location: waiter.location,
        object: displayName(waiter.manifest),
        message:
          `is in phase ${phaseName(waiter.phase)} and needs ${displayName(needed.manifest)}, which comes in ` +
          `${phaseName(needed.phase)}, so a first install would wait for ever`,
        remedy: `Put ${displayName(moved.manifest)} in the other's phase, with setPhase or the annotation ${PHASE_ANNOTATION}: ${phaseName(stays.phase)}.`,
      }),
    );
  });
  if (problems.size > 0) throw new UmbrellaError([...problems].join('\n'), 1);
}

/** The first phase in which an object can be healthy: its own, but a claim may stay Pending until a pod mounts it. */
export function firstHealthyPhase(plan: Plan): (object: PlanObject) => Phase {
  const input = objectsOutsideTenants(plan);
  const firstUse = new Map<string, Phase>();
  const use = (namespace: string | undefined, claim: string, phase: Phase) =>
    firstUse.set(`${namespace}/${claim}`, Math.min(phase, firstUse.get(`${namespace}/${claim}`) ?? phase));
  forEachDependency(input, (waiter, { manifest: { kind, metadata } }) => {
    if (kind === CLAIM.kind) use(metadata.namespace, metadata.name, waiter.phase);
  });
  // A StatefulSet finds its claims by name, and would make its own if they came later.
  for (const set of input.ofKind(apps('StatefulSet')) as readonly PlanObject[]) {
    const { namespace, name } = set.manifest.metadata;
    for (const claim of records(specOf(set).volumeClaimTemplates)) {
      use(namespace, `${text(fields(claim.metadata).name)}-${name}-*`, set.phase);
    }
  }
  return ({ phase, manifest: { kind, metadata } }) => {
    if (kind !== CLAIM.kind) return phase;
    const key = `${metadata.namespace}/${metadata.name}`;
    return Math.max(phase, firstUse.get(key) ?? firstUse.get(key.replace(/\d+$/, '*')) ?? Phase.POLICIES);
  };
}
