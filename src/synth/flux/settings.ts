import type { FluxOptions } from '../../../imports/options';
import { type Finding, OptionsError } from '../../core/finding';
import type { Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { ownLabels } from '../gitops/marks';
import { gitOpsSettings, type GitOpsSettings, optionProblem } from '../gitops/settings';

export interface FluxSettings extends GitOpsSettings, FluxOptions {
  readonly namespace: string;
}

export function fluxSettings(plan: Plan, cluster: string): FluxSettings {
  const given = plan.options.gitops?.flux ?? {};
  const shared = gitOpsSettings(plan, cluster, 'flux', !given.sourceRef);
  const refuse = (key: string, message: string, remedy: string): never => {
    throw new OptionsError([optionProblem(plan, `gitops.${key}`, message, remedy)]);
  };
  if (given.sourceRef && given.secretName) {
    refuse('flux.secretName', 'has no effect beside sourceRef', 'Remove it, and set secretRef on that source.');
  }
  if (!given.sourceRef && shared.revision === 'HEAD') {
    refuse('revision', 'is HEAD, which Flux cannot follow', 'Name the branch, such as main.');
  }
  if (!given.sourceRef && !/^(https?|ssh):/.test(fluxUrl(shared.repoUrl))) {
    refuse(
      'repoUrl',
      'uses a protocol that Flux lacks',
      `Use an https:// or ssh:// URL, or set gitops.flux.sourceRef${given.secretName ? ' in place of secretName' : ''}.`,
    );
  }
  return { ...given, ...shared, namespace: given.namespace ?? 'flux-system' };
}

/** Flux does not take Git's short form, `user@host:path`. */
function fluxUrl(repoUrl: string): string {
  return repoUrl.replace(/^([^@/:]+@[^@/:]+):\/?/, 'ssh://$1/');
}

function gitRef(revision: string): object {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(revision)) return { commit: revision };
  return revision.startsWith('refs/') ? { name: revision } : { branch: revision };
}

/** Argo CD finds a tag or a short hash by its bare name. Flux must be told what kind of revision it is. */
export function warnOfRevision(plan: Plan, { revision, sourceRef }: FluxSettings, warn: (it: Finding) => void): void {
  if (sourceRef || !/^(v?\d+\.\d+\.\d+.*|[0-9a-f]{7,39})$/.test(revision)) return;
  const message = `Flux will look for a branch named ${revision}`;
  const remedy = `Write refs/tags/${revision} for a tag, refs/heads/${revision} for a branch, or a commit's full hash.`;
  warn({ ...optionProblem(plan, 'gitops.revision', message, remedy), severity: 'warning' });
}

export function gitRepository({ name, namespace, repoUrl, revision, secretName }: FluxSettings): Manifest {
  return {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'GitRepository',
    metadata: { name, namespace, labels: ownLabels(name) },
    spec: {
      url: fluxUrl(repoUrl),
      ref: gitRef(revision),
      secretRef: secretName ? { name: secretName } : undefined,
      interval: '1m',
    },
  };
}
