import type { Plan } from '../../core/plan';
import type { OutputFile } from '../writer';
import { kustomizationText } from '../gitops/files';
import { manifestsText } from '../yaml';
import { layout } from '../yaml/layout';

/** The YAML format's files, and a `kustomization.yaml` that lists them in apply order. */
export function* writeKustomize(plan: Plan): Generator<OutputFile> {
  const files = layout(plan);
  yield ['kustomization.yaml', kustomizationText(files.map(({ name }) => name))];
  for (const { name, objects } of files) yield [name, manifestsText(objects)];
}
