import { parseDuration } from '../../checks/lib/go';
import { OptionsError } from '../../core/finding';
import { healthRules } from '../../core/health-rules';
import type { Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { ownLabels } from '../gitops/marks';
import { gitOpsSettings, type GitOpsSettings, optionProblem } from '../gitops/settings';
import { toYaml } from '../yaml/emit';
import { luaHealthCheck } from './health';

interface Options {
  readonly namespace: string;
  readonly project: string;
  readonly destination: { readonly server?: string; readonly name?: string };
  readonly automated: boolean;
  readonly retryRefresh: boolean;
  readonly timeout: string;
  readonly pruneRemovedTenants: boolean;
}

export interface ArgoCdSettings extends GitOpsSettings, Options {
  /** Whether the destination is the cluster that Argo CD runs in. */
  readonly local: boolean;
}

export const MANIFESTS = 'manifests';
export const TENANTS = 'tenants';

const API_VERSION = 'argoproj.io/v1alpha1';
const IN_CLUSTER = 'https://kubernetes.default.svc';
const COMPARE = { 'argocd.argoproj.io/compare-options': 'ServerSideDiff=true' };

export function argoCdSettings(plan: Plan, cluster: string): ArgoCdSettings {
  const shared = gitOpsSettings(plan, cluster, 'argocd');
  const given = plan.options.gitops?.argocd ?? {};
  const { name, server = name ? undefined : IN_CLUSTER } = given.destination ?? {};
  if (name && server) {
    const message = 'has both a name and a server, which Argo CD refuses';
    throw new OptionsError([optionProblem(plan, 'gitops.argocd.destination', message, 'Remove one of them.')]);
  }
  const automated = given.automated ?? true;
  return {
    ...shared,
    namespace: given.namespace ?? 'argocd',
    project: given.project ?? 'default',
    automated,
    // Whoever syncs by hand has chosen a commit, and a retry must not swap it for a later one.
    retryRefresh: automated && (given.retryRefresh ?? true),
    timeout: given.timeout ?? '10m',
    pruneRemovedTenants: given.pruneRemovedTenants ?? false,
    destination: { name, server },
    local: server === IN_CLUSTER || name === 'in-cluster',
  };
}

/** Tenants' entries name no namespace, so that one template serves them all. */
function ignoreDifferences({ components }: Plan, ofTenants: boolean): object[] | undefined {
  const entries = components
    .filter(({ tenant }) => (tenant !== undefined) === ofTenants)
    .flatMap(({ foreignFields = [] }) => foreignFields)
    .map(({ group, kind, name, namespace, pointers }) => ({
      group,
      kind,
      name,
      namespace: ofTenants ? undefined : namespace,
      jsonPointers: pointers,
    }));
  return entries.length ? [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()] : undefined;
}

function syncPolicy({ automated }: ArgoCdSettings, refresh = false): object {
  return {
    automated: automated ? { prune: true, selfHeal: true } : undefined,
    // No RespectIgnoreDifferences: it would copy the ignored fields from Argo CD's cache into each apply, and so force
    // an old value on their owner. Server-side apply leaves alone what the manifests do not declare.
    syncOptions: ['ServerSideApply=true'],
    // Finite even with `refresh`: a sync that retries for ever is never reported as failed, and never sees a new
    // `targetRevision` or path.
    retry: { limit: 10, refresh: refresh || undefined, backoff: { duration: '10s', factor: 2, maxDuration: '3m' } },
  };
}

/** It has no finalizer, so deleting it deletes nothing else. */
export function application(plan: Plan, settings: ArgoCdSettings): Manifest {
  const { name, namespace, project, repoUrl, revision, destination } = settings;
  return {
    apiVersion: API_VERSION,
    kind: 'Application',
    metadata: { name, namespace, labels: ownLabels(name), annotations: COMPARE },
    spec: {
      project,
      source: { repoURL: repoUrl, targetRevision: revision, path: settings.pathOf(MANIFESTS) },
      destination: { ...destination, namespace: plan.namespace },
      syncPolicy: syncPolicy(settings, settings.retryRefresh),
      ignoreDifferences: ignoreDifferences(plan, false),
    },
  };
}

/** One Application for each tenant's folder. It names no tenant, so adding one does not change it. */
export function applicationSet(plan: Plan, settings: ArgoCdSettings): Manifest {
  const { name, namespace, project, repoUrl, revision, destination } = settings;
  const literal = (text: string | undefined) => text?.replaceAll('{{', '{{ "{{" }}');
  return {
    apiVersion: API_VERSION,
    kind: 'ApplicationSet',
    metadata: { name: `${name}-tenants`, namespace, labels: ownLabels(name) },
    spec: {
      goTemplate: true,
      goTemplateOptions: ['missingkey=error'],
      generators: [{ git: { repoURL: repoUrl, revision, directories: [{ path: settings.pathOf(`${TENANTS}/*`) }] } }],
      syncPolicy: { preserveResourcesOnDeletion: !settings.pruneRemovedTenants },
      template: {
        metadata: { name: `${name}-tenant-{{ .path.basename }}`, labels: ownLabels(name), annotations: COMPARE },
        spec: {
          project,
          source: { repoURL: literal(repoUrl), targetRevision: literal(revision), path: '{{ .path.path }}' },
          destination: {
            name: literal(destination.name),
            server: literal(destination.server),
            namespace: '{{ .path.basename }}',
          },
          syncPolicy: syncPolicy(settings),
          ignoreDifferences: ignoreDifferences(plan, true),
        },
      },
      // Before 3.2 the CRD refuses this field in the template, which would stop the Application that syncs this
      // object. In a patch it is only dropped.
      templatePatch: settings.retryRefresh ? toYaml({ spec: { syncPolicy: { retry: { refresh: true } } } }) : undefined,
    },
  };
}

/** The health checks, as a patch for Argo CD's own ConfigMap. */
export function healthPatch(plan: Plan, { namespace, timeout }: ArgoCdSettings): Manifest {
  const seconds = Math.ceil(Number(parseDuration(timeout) ?? 0) / 1e9);
  const checks = healthRules(plan).map((rule) => [
    `resource.customizations.health.${rule.group}_${rule.kind}`,
    luaHealthCheck(rule, seconds),
  ]);
  // Argo CD does not find its ConfigMap without this label.
  const labels = { 'app.kubernetes.io/part-of': 'argocd' };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'argocd-cm', namespace, labels },
    data: Object.fromEntries(checks),
  };
}
