import type { Plan, PlanComponent, PlanObject } from '../../core/plan';
import type { OutputFile, Writer, WriterContext } from '../writer';
import { hasText } from '../gitops/marks';
import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import { addonChartFiles } from './addon-chart';
import { addonReleases } from './addon-releases';
import { chartFiles } from './chart-files';
import { helmfile, referenceIn } from './helmfile';
import { Memo } from './memo';
import type { Chart, HelmRelease } from './model';
import { objectsOf, type ReleaseContents, SIZE_REMEDIES, sizeWarning } from './release-size';
import { stackReleases } from './stack-charts';
import { needsEscapes } from './template/go';
import { tenantReleases } from './tenant-charts';

/** The writer for one run, which makes only once what its charts have in common. */
export function helmWriter(): Writer {
  const memo = new Memo();
  return (plan, context) => writeHelm(plan, context, memo);
}

/** A folder for each chart, and `helmfile.yaml`, which installs them in order. */
function* writeHelm(plan: Plan, context: WriterContext, memo: Memo): Generator<OutputFile> {
  const templates = context.templates();
  const perTenant = templates.find((template) => template.perTenant);
  const byTenant = new Map<string | undefined, PlanObject[]>();
  for (const object of plan.objects.filter(({ addon }) => !addon)) {
    const tenant = perTenant && object.tenant;
    if (!byTenant.get(tenant)?.push(object)) byTenant.set(tenant, [object]);
  }

  const stack = stackReleases(plan, templates, byTenant.get(undefined) ?? [], context.exposure(), memo);
  const needs = ({ requires = [] }: PlanComponent): HelmRelease[] => {
    const wanted = requires.flatMap(({ anyOf }) => anyOf.flat());
    return stack.filter(({ crds }) => crds?.some((name) => wanted.includes(name)));
  };
  const tenants = perTenant ? tenantReleases(plan, perTenant, byTenant, needs, memo) : { charts: [], releases: [] };

  const escapesText = hasText([plan.options, plan.components.map(({ options }) => options)], needsEscapes);
  // Of the tenants that share a chart, the one with the most values has the largest release.
  const largest = new Map<Chart, Omit<ReleaseContents, 'files'>>();
  for (const { name, chart, values } of tenants.releases) {
    if (!values) continue;
    const text = toYaml(values.content);
    if (text.length > (largest.get(chart)?.values?.length ?? 0)) {
      largest.set(chart, { name, values: text, objects: byTenant.get(values.content.name) ?? [] });
    }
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

  function* write(
    chart: string,
    files: OutputFile[],
    release: Omit<ReleaseContents, 'files'> | undefined,
    remedy: string,
  ) {
    const warning = release && sizeWarning(plan, { ...release, files }, remedy, memo);
    if (warning) context.warn(warning);
    for (const [path, text] of files) yield [`${chart}/${path}`, text] as const;
  }
  const addons = addonReleases(plan, context.warn);
  for (const { name, chart } of addons) yield* write(name, [...addonChartFiles(chart)], chart, SIZE_REMEDIES.addon);
  for (const { name, chart } of stack) {
    const objects = objectsOf(chart, byTenant.get(undefined) ?? []);
    yield* write(name, [...chartFiles(chart, escapesText, memo)], { name, objects }, SIZE_REMEDIES.stack);
  }
  for (const chart of tenants.charts) {
    yield* write(chart.name, [...chartFiles(chart, escapesText, memo)], largest.get(chart), SIZE_REMEDIES.tenant);
  }

  const namespaces = new Set(
    plan.objects.flatMap(({ manifest }) => (manifest.kind === 'Namespace' ? [manifest.metadata.name] : [])),
  );
  const createNamespace = plan.options.createNamespace !== false;
  const afterAddons = [...stack, ...tenants.releases].map((release) =>
    release.needs.length > 0 ? release : { ...release, needs: addons.slice(-1) },
  );
  yield ['helmfile.yaml', helmfile([...addons, ...afterAddons], createNamespace, namespaces)];
}
