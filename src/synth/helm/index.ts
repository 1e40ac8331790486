import { dig } from '../../core/manifest';
import type { Plan, PlanObject } from '../../core/plan';
import type { OutputFile, WriterContext } from '../formats';
import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import { chartFiles } from './chart-files';
import { helmfile } from './helmfile';
import { stackReleases } from './stack-charts';

/** A folder for each chart, and `helmfile.yaml`, which installs them in order. */
export function* writeHelm(plan: Plan, context: WriterContext): Generator<OutputFile> {
  const byComponent = new Map<string | undefined, PlanObject[]>();
  for (const object of plan.objects) {
    if (!byComponent.get(object.component)?.push(object)) byComponent.set(object.component, [object]);
  }
  const releases = stackReleases(
    plan,
    context.templates().filter(({ perTenant }) => !perTenant),
    byComponent,
  );

  for (const chart of new Set(releases.map((release) => release.chart))) {
    for (const [path, text] of chartFiles(chart)) yield [`${chart.name}/${path}`, text];
  }
  for (const { values } of releases) if (values) yield [values.path, GENERATED_HEADER + toYaml(values.content)];
  yield ['helmfile.yaml', helmfile(releases, dig(plan.options, 'createNamespace') !== false)];
}
