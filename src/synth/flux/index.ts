import { CRDS } from '../../../imports/crds';
import { healthRules } from '../../core/health-rules';
import { isKept } from '../../core/keep';
import { isClusterScoped } from '../../core/kinds';
import { displayName, groupOf, type Manifest } from '../../core/manifest';
import { Phase, PHASES, phaseSlug } from '../../core/phase';
import type { Plan, PlanObject } from '../../core/plan';
import { isJob, runsOnlyAtInstall } from '../../core/stages';
import type { OutputFile, WriterContext } from '../writer';
import { documentsText, kustomizationText, splitTenants } from '../gitops/files';
import { annotate, hasText, ownLabels } from '../gitops/marks';
import { refuseDeadlocks } from '../gitops/deadlocks';
import { shortened } from '../names';
import { CLAIM_HEALTH, healthExpression, type HealthExpression } from './health';
import { fluxSettings, type FluxSettings, gitRepository, warnOfRevision } from './settings';
import { shardTenants } from './shards';

/**
 * Everything goes in one folder, whose kustomization.yaml lists only Flux's own objects. A Flux that was bootstrapped
 * on the output folder, or above it, then applies just those. The same file at the top would hide `flux-system/` from
 * it, and Flux would prune itself.
 */
const ROOT = 'stack';
const PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
const FORCE = 'kustomize.toolkit.fluxcd.io/force';
const APPLY_POLICY = 'kustomize.toolkit.fluxcd.io/ssa';
const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';

/** Substitution, once someone turns it on, replaces `${name}` and also turns `$$` into `$`. */
const isSubstituted = (text: string): boolean => text.includes('${') || text.includes('$$');

function markForFlux(manifest: Manifest): Manifest {
  const { annotations = {} } = manifest.metadata;
  const marks = {
    ...(!(PRUNE in annotations) && isKept(manifest) && { [PRUNE]: 'disabled' }),
    ...(!(SUBSTITUTE in annotations) && hasText(manifest, isSubstituted) && { [SUBSTITUTE]: 'disabled' }),
  };
  return Object.keys(marks).length > 0 ? annotate(manifest, marks) : manifest;
}

/** Groups whose cluster-scoped kinds `isClusterScoped` knows: Kubernetes' common ones, and those that we define. */
const KNOWN_GROUPS = new Set([
  ...['', 'apps', 'batch', 'policy', 'autoscaling'],
  ...['rbac.authorization.k8s.io', 'networking.k8s.io', 'gateway.networking.k8s.io'],
  ...CRDS.map(({ group }) => group),
]);

/** Other tools fall back on a default namespace. Flux has only `targetNamespace`, which would move every object. */
function warnOfMissingNamespaces({ objects }: Plan, warn: WriterContext['warn']): void {
  for (const { manifest, location } of objects) {
    if (manifest.metadata.namespace || isClusterScoped(manifest) || !KNOWN_GROUPS.has(groupOf(manifest.apiVersion)))
      continue;
    warn({
      check: 'options',
      severity: 'warning',
      location,
      object: displayName(manifest),
      message: 'has no namespace, so Flux will refuse it and the rest of its phase',
      remedy: 'Give it, or its Chart, a namespace.',
    });
  }
}

function warnOfCiphertext({ objects }: Plan, warn: WriterContext['warn']): void {
  const encrypted = objects.find(({ manifest }) => manifest.sops !== undefined);
  if (!encrypted) return;
  warn({
    check: 'options',
    severity: 'warning',
    location: encrypted.location,
    object: displayName(encrypted.manifest),
    message: 'is encrypted with SOPS, so Flux will refuse it and the rest of its phase',
    remedy: 'Set gitops.flux.decryptionSecretName.',
  });
}

/** A hook's Job cannot be changed in place. One for upgrades is made anew when it differs, and any other runs once. */
function markHook({ manifest, hook }: PlanObject): Manifest {
  if (!hook || !isJob(manifest)) return manifest;
  return annotate(manifest, runsOnlyAtInstall({ hook }) ? { [APPLY_POLICY]: 'IfNotPresent' } : { [FORCE]: 'enabled' });
}

const objectsText = (objects: readonly PlanObject[]): string =>
  documentsText(objects.map((object) => markForFlux(markHook(object))));

/** Flux puts the name in a label. */
const nameOf = ({ name }: FluxSettings, folder: string): string =>
  shortened(`${name}-${folder.replaceAll('/', '-')}`, 63);

function healthExpressionsFor(plan: Plan, objects: readonly PlanObject[]): HealthExpression[] {
  const keyOf = ({ apiVersion, kind }: Pick<Manifest, 'apiVersion' | 'kind'>) => `${groupOf(apiVersion)}/${kind}`;
  const kinds = new Set(objects.map(({ manifest }) => keyOf(manifest)));
  return [...healthRules(plan).map(healthExpression), CLAIM_HEALTH].filter((it) => kinds.has(keyOf(it)));
}

function kustomization(
  settings: FluxSettings,
  folder: string,
  after: string | undefined,
  health: HealthExpression[],
): Manifest {
  const { name, namespace, sourceRef = { name }, kubeConfigSecretName, decryptionSecretName } = settings;
  return markForFlux({
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: nameOf(settings, folder), namespace, labels: ownLabels(name) },
    spec: {
      sourceRef: { kind: 'GitRepository', ...sourceRef },
      path: `./${settings.pathOf(`${ROOT}/${folder}`)}`,
      dependsOn: after === undefined ? undefined : [{ name: nameOf(settings, after) }],
      serviceAccountName: settings.serviceAccountName,
      kubeConfig: kubeConfigSecretName ? { secretRef: { name: kubeConfigSecretName } } : undefined,
      decryption: decryptionSecretName ? { provider: 'sops', secretRef: { name: decryptionSecretName } } : undefined,
      interval: settings.interval ?? '10m',
      retryInterval: '1m',
      timeout: settings.timeout ?? '5m',
      prune: true,
      // Renaming, moving or deleting a Kustomization must not take the stack with it.
      deletionPolicy: 'Orphan',
      wait: true,
      healthCheckExprs: health.length > 0 ? health : undefined,
    },
  });
}

/** A Kustomization for each step of an add-on and each phase, each waiting for the one before, and one for each shard of tenants. */
export function* writeFlux(plan: Plan, { folder, warn }: Omit<WriterContext, 'templates'>): Generator<OutputFile> {
  const settings = fluxSettings(plan, folder);
  refuseDeadlocks(plan);
  warnOfRevision(plan, settings, warn);
  warnOfMissingNamespaces(plan, warn);
  if (!settings.decryptionSecretName) warnOfCiphertext(plan, warn);
  const { files, tenants } = splitTenants(plan);
  const shards = shardTenants(plan, tenants, settings.shards);
  const index = new Map<string, Manifest[]>();
  if (!settings.sourceRef) index.set('source.yaml', [markForFlux(gitRepository(settings))]);

  const stages = [
    // The folder, and so the name, leaves out the add-on's position, which changes when another is listed before it.
    ...files.flatMap((file) =>
      file.addon ? { path: `addons/${file.addon.name}/${file.addon.step}`, own: [file] } : [],
    ),
    // An empty phase is written too: only a Kustomization that stays can prune its last object.
    ...PHASES.map((phase) => ({ path: phaseSlug(phase), own: files.filter((it) => it.phase === phase && !it.addon) })),
  ];
  const phases: Manifest[] = [];
  for (const [position, { path, own }] of stages.entries()) {
    const health = healthExpressionsFor(
      plan,
      own.flatMap(({ objects }) => objects),
    );
    phases.push(kustomization(settings, path, stages[position - 1]?.path, health));
    yield [`${ROOT}/${path}/kustomization.yaml`, kustomizationText(own.map(({ name }) => name))];
    for (const { name, objects } of own) yield [`${ROOT}/${path}/${name}`, objectsText(objects)];
  }
  index.set('phases.yaml', phases);

  for (const shard of shards) {
    // The suffix keeps a tenant from being called kustomization.yaml, or a name that Flux's sources ignore.
    const fileOf = (tenant: string) => `${tenant}.tenant.yaml`;
    const path = `${ROOT}/tenants/${shard.name}`;
    yield [`${path}/kustomization.yaml`, kustomizationText([...shard.tenants.keys()].sort().map(fileOf))];
    for (const [tenant, objects] of shard.tenants) yield [`${path}/${fileOf(tenant)}`, objectsText(objects)];
  }
  if (shards.length > 0) {
    // Beside the policies and not after them, where one that is not enforced would hold up every tenant.
    const health = healthExpressionsFor(plan, [...tenants.values()].flat());
    index.set(
      'shards.yaml',
      shards.map(({ name }) => kustomization(settings, `tenants/${name}`, phaseSlug(Phase.KUADRANT), health)),
    );
  }

  yield [`${ROOT}/kustomization.yaml`, kustomizationText([...index.keys()])];
  for (const [name, manifests] of index) yield [`${ROOT}/${name}`, documentsText(manifests)];
}
