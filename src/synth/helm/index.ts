import type { Plan, PlanComponent, PlanObject } from '../../core/plan';
import type { OutputFile, WriterContext } from '../writer';
import { hasText } from '../gitops/marks';
import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import { chartFiles } from './chart-files';
import { helmfile, referenceIn } from './helmfile';
import type { HelmRelease } from './model';
import { stackReleases } from './stack-charts';
import { needsEscapes } from './template/go';
import { tenantReleases } from './tenant-charts';

/** A folder for each chart, and `helmfile.yaml`, which installs them in order. */
export function* writeHelm(plan: Plan, context: WriterContext): Generator<OutputFile> {
  const templates = context.templates();
  const perTenant = templates.find((template) => template.perTenant);
  const byTenant = new Map<string | undefined, PlanObject[]>();
  for (const object of plan.objects) {
    const tenant = perTenant && object.tenant;
    if (!byTenant.get(tenant)?.push(object)) byTenant.set(tenant, [object]);
  }

  const stack = stackReleases(plan, templates, byTenant.get(undefined) ?? [], context.exposure());
  const needs = ({ requires = [] }: PlanComponent): HelmRelease[] => {
    const wanted = requires.flatMap(({ anyOf }) => anyOf.flat());
    return stack.filter(({ crds }) => crds?.some((name) => wanted.includes(name)));
  };
  const tenants = perTenant ? tenantReleases(plan, perTenant, byTenant, needs) : { charts: [], releases: [] };

  const escapesText = hasText([plan.options, plan.components.map(({ options }) => options)], needsEscapes);
  for (const chart of [...stack.map((release) => release.chart), ...tenants.charts]) {
    for (const [path, text] of chartFiles(chart, escapesText)) yield [`${chart.name}/${path}`, text];
  }
  for (const { values } of tenants.releases) {
    if (!values) continue;
    const text = toYaml(values.content);
    const reference = referenceIn(text);
    if (reference) {
      context.warn({
        check: 'options',
        severity: 'warning',
        location: { path: plan.name },
        field: perTenant?.perTenant?.path.join('.'),
        message: `${values.path} holds a text with "${reference}", which helmfile replaces with what it refers to`,
        remedy: 'Unless you mean that, change the text, or install this tenant with Helm itself.',
      });
    }
    yield [values.path, GENERATED_HEADER + text];
  }
  const namespaces = new Set(
    plan.objects.flatMap(({ manifest }) => (manifest.kind === 'Namespace' ? [manifest.metadata.name] : [])),
  );
  const createNamespace = plan.options.createNamespace !== false;
  yield ['helmfile.yaml', helmfile([...stack, ...tenants.releases], createNamespace, namespaces)];
}
