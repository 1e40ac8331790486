import { UmbrellaError } from '../../core/finding';
import { displayName, type Manifest } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { Plan } from '../../core/plan';
import type { OutputFile, WriterContext } from '../writer';
import { documentsText, splitTenants } from '../gitops/files';
import { hasText } from '../gitops/marks';
import { optionProblem } from '../gitops/settings';
import { firstHealthyPhase, refuseDeadlocks } from '../gitops/deadlocks';
import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import { application, applicationSet, argoCdSettings, healthPatch, MANIFESTS, TENANTS } from './applications';
import { markAddonForArgoCd, markForArgoCd, withoutDryRun } from './marks';

const SKIP_MARKER = '+argocd:skip-file-rendering';
const PATCH_NOTE =
  '# A patch, for `kubectl patch --patch-file`. Applied whole, it would replace your other settings.\n';

function manifestsText(manifests: readonly Manifest[]): string {
  const text = documentsText(manifests);
  const culprit =
    text.includes(SKIP_MARKER) && manifests.find((it) => hasText(it, (part) => part.includes(SKIP_MARKER)));
  if (!culprit) return text;
  throw new UmbrellaError(
    `${displayName(culprit)} holds the text "${SKIP_MARKER}", so Argo CD would skip its whole file and prune every ` +
      'object in it\n  Reword that text.',
    1,
  );
}

/** Manifests in sync waves under one Application, and a folder for each tenant under an ApplicationSet. */
export function* writeArgoCd(
  plan: Plan,
  { folder, warn }: Pick<WriterContext, 'folder' | 'warn'>,
): Generator<OutputFile> {
  const settings = argoCdSettings(plan, folder);
  refuseDeadlocks(plan);
  const phaseOf = firstHealthyPhase(plan);
  const { files, tenants } = splitTenants(plan);
  const sets = tenants.size > 0 ? [applicationSet(plan, settings)] : [];
  if (sets.length > 0 && /(^|\/)\./.test(settings.pathOf(TENANTS))) {
    const message = 'has a folder that starts with a dot, where an ApplicationSet finds no tenants';
    const remedy = 'Rename it, or set reposerver.include.hidden.directories in argocd-cmd-params-cm.';
    warn({ ...optionProblem(plan, 'gitops.path', message, remedy), severity: 'warning' });
  }

  // An Application deploys to one cluster, so it can hold the ApplicationSet only where that is Argo CD's own.
  yield ['application.yaml', documentsText([application(plan, settings), ...(settings.local ? [] : sets)])];
  yield ['health/argocd-cm.yaml', GENERATED_HEADER + PATCH_NOTE + toYaml(healthPatch(plan, settings))];
  // Git keeps no empty folder, and an Application whose path is missing is in error.
  if (files.length === 0) yield [`${MANIFESTS}/.gitkeep`, GENERATED_HEADER];
  const steps = files.filter(({ addon }) => addon);
  for (const [index, { name, objects }] of steps.entries()) {
    yield [`${MANIFESTS}/${name}`, manifestsText(objects.map((it) => markAddonForArgoCd(it, index - steps.length)))];
  }
  for (const { name, objects } of files.filter(({ addon }) => !addon)) {
    yield [
      `${MANIFESTS}/${name}`,
      manifestsText(objects.map((it) => markForArgoCd(withoutDryRun(it.manifest, plan), phaseOf(it)))),
    ];
  }
  if (settings.local && sets.length > 0) {
    // In the policies' wave and not after it, where one policy that is not enforced would hold up every tenant.
    yield [`${MANIFESTS}/71-tenants.yaml`, documentsText(sets.map((set) => markForArgoCd(set, Phase.POLICIES, true)))];
  }
  for (const [tenant, objects] of tenants) {
    // One wave, which Argo CD orders by kind: a Deployment cannot hold up the Certificate that it mounts.
    const manifests = objects.map(({ manifest }) => markForArgoCd(manifest, Phase.POLICIES));
    yield [`${TENANTS}/${tenant}/manifests.yaml`, manifestsText(manifests)];
  }
}
