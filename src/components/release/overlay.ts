/** Replaces what a built-in component knows of upstream by what the stack's `release` says. */
import type { CrdOptions, WorkloadOptions } from '../../../imports/options';
import { dig, isPlain, type Manifest } from '../../core/manifest';
import { IMAGE, withoutScheme } from '../../images/reference';
import type { ComponentDescription, Part, Rendering } from '../../tree/definition';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import type { Context, Definition } from '../base/context';
import { asChild, childImageSettings } from './children';
import { afterControlPlane, controlPlaneTraits, refuseAbsentChildren } from './control-plane';
import { operatorDeployment } from './deployment';
import { managerOf, mapsAt, type UpstreamRelease, type ReleasedOperator } from './model';
import { crdPart, objectPart } from './objects';
import { refuseUnread } from './options';
import { CHILDREN, isCrd, isUpstreams, KUADRANT } from './programs';
import { keptKeysOf } from './selected-labels';
import { hasOwnIdentity, identityLabelsOf, selectorOf } from './selectors';

type OwnOptions = WorkloadOptions & { crds?: CrdOptions; mode?: string; operator?: WorkloadOptions };

function crdParts(
  parts: readonly Part[],
  release: UpstreamRelease,
  operator: ReleasedOperator,
  context: Context<OwnOptions>,
): Part[] {
  const { options, stack } = context;
  const builtIn = parts.filter(({ manifest }) => isCrd(manifest));
  const [model] = builtIn;
  if (!model) return [];
  const hasFiles = (options.section('crds').fixed('from') ?? stack.section('crds').fixed('from')) !== undefined;
  stack.refuse(
    v.and(!hasFiles && operator.crds.length === 0, model.when),
    'release',
    `holds none of the CRDs of ${operator.program.name}`,
    'Add them to the files, give them to crds.from, or set crds.enabled to false if something else installs them.',
  );
  const hasTwin = ({ metadata }: Manifest): boolean =>
    builtIn.some(({ manifest }) => (manifest as Manifest).metadata.name === metadata.name);
  // A server that runs without its operator needs none of the operator's own CRDs.
  const wanted = options.fixed('mode') === 'direct' ? operator.crds.filter(hasTwin) : operator.crds;
  const released = wanted
    .filter((crd) => !(hasFiles && hasTwin(crd)))
    .map((crd) => crdPart(crd, model, release, stack));
  return hasFiles ? [...builtIn, ...released] : released;
}

/** Our network policy and budget for an operator follow its pods' labels, and the policy its ports by their names. */
function following(part: Part, builtIn: Part, { deployment }: ReleasedOperator, release: UpstreamRelease): Part {
  const matchLabels = {
    ...identityLabelsOf(deployment, release),
    ...(hasOwnIdentity(deployment, release) ? undefined : selectorOf(deployment, release)),
  };
  const spec = part.manifest.spec as object;
  if (part.id === 'operator-budget')
    return { ...part, manifest: { ...part.manifest, spec: { ...spec, selector: { matchLabels } } } };
  if (part.id !== 'operator-network-policy') return part;
  const [before, after] = [builtIn.manifest as Manifest, deployment].map((each) => mapsAt(managerOf(each), 'ports'));
  const moved = (port: unknown): unknown => {
    const name = before?.find(({ containerPort }) => containerPort === port)?.name;
    return after?.find((each) => each.name === name)?.containerPort ?? port;
  };
  const ingress = mapsAt(spec, 'ingress').map((rule) =>
    isPlain(rule)
      ? { ...rule, ports: mapsAt(rule, 'ports').map((each) => ({ ...each, port: moved(each.port) })) }
      : rule,
  );
  return { ...part, manifest: { ...part.manifest, spec: { ...spec, podSelector: { matchLabels }, ingress } } };
}

function operatorParts(
  definition: Definition<never>,
  parts: readonly Part[],
  release: UpstreamRelease,
  operator: ReleasedOperator,
  context: Context<OwnOptions>,
): Part[] {
  const [deployment, model] = ['operator-deployment', 'operator-account'].map((id) =>
    parts.find((part) => part.id === id),
  );
  // The operator is installed some other way, or by another instance.
  if (!deployment || !model) return [...parts];
  const { stack } = context;
  const key = CHILDREN.find((child) => child === operator.program)?.operatorKey;
  const options: Settings<WorkloadOptions> = key ? context.options.section(key) : context.options;
  const own = definition.operatorSettings?.(context as Context<never>) ?? {};
  const images = operator.program === KUADRANT ? childImageSettings(release, stack) : [];
  const settings = { ...own, env: [...(own.env ?? []), ...images] };

  const replaced = parts.filter(isUpstreams);
  const twinOf = ({ kind, metadata: { name, namespace = release.namespace } }: Manifest): Part | undefined =>
    replaced.find(
      ({ manifest }) =>
        manifest.kind === kind && (manifest as Manifest).metadata.name === name && namespace === release.namespace,
    );
  const metrics = operator.objects.find((each) => twinOf(each)?.id === 'operator-metrics-service');
  const monitor = parts.find(({ id }) => id === 'operator-monitor');
  const kept = metrics ? keptKeysOf(metrics, operator, release) : [];
  options.refuse(
    v.and(
      kept.some((label) => label in identityLabelsOf(operator.deployment, release)),
      monitor?.when,
    ),
    'serviceMonitor',
    `would not find the Service ${metrics?.metadata.name}, which keeps upstream's labels for a ServiceMonitor of the release`,
    "Set its enabled to false. If the release's monitor does not scrape that Service, include one of your own.",
  );
  const placing = { release, operator, stack, model, phase: deployment.phase };
  return [
    ...parts.filter((part) => !isUpstreams(part)).map((part) => following(part, deployment, operator, release)),
    {
      ...deployment,
      manifest: operatorDeployment(operator, deployment.manifest, { release, stack, options, settings }),
    },
    ...operator.objects.map((object) => objectPart(object, twinOf(object), placing)),
  ];
}

/** The images of some objects: those that their pods run, and then those that they name for an operator to start. */
function imagesOf(parts: readonly Part[]): string[] {
  const [run, named]: [string[], string[]] = [[], []];
  const visit = (value: unknown, key: string, holder: unknown): void => {
    if (typeof value === 'object' && value !== null) {
      for (const [name, field] of Object.entries(value)) visit(field, name, value);
    } else if (typeof value !== 'string' || value === '') return;
    else if (key === 'image') run.push(value);
    else if (IMAGE.test(value) || (key === 'value' && String(dig(holder, 'name')).startsWith('RELATED_IMAGE_'))) {
      named.push(withoutScheme(value));
    }
  };
  for (const { manifest, when = true } of parts) if (when === true && !isCrd(manifest)) visit(manifest, '', manifest);
  return [...run, ...named];
}

function traitsOf(
  builtIn: ComponentDescription,
  parts: readonly Part[],
  operator: ReleasedOperator,
): ComponentDescription {
  const runsOperator = parts.some(({ id }) => id === 'operator-deployment');
  const crds = operator.crds.map(({ metadata }) => metadata.name);
  return {
    ...builtIn,
    ...(runsOperator && { images: [...new Set(imagesOf(parts))] }),
    ...(crds.length > 0 && (builtIn.olmPackage ?? builtIn.standIn) !== undefined && { crds }),
  };
}

function fromOperator(
  definition: Definition<never>,
  rendering: Rendering,
  release: UpstreamRelease,
  operator: ReleasedOperator,
  context: Context<OwnOptions>,
): Rendering {
  const others = rendering.parts.filter(({ manifest }) => !isCrd(manifest));
  const parts = [
    ...crdParts(rendering.parts, release, operator, context),
    ...operatorParts(definition, others, release, operator, context),
  ];
  return { parts, describe: () => traitsOf(rendering.describe(), parts, operator) };
}

export function overlay(
  definition: Definition<never>,
  rendering: Rendering,
  release: UpstreamRelease,
  given: Context<never>,
): Rendering {
  const context = given as unknown as Context<OwnOptions>;
  const operator = release.operators.find(({ program }) => program.component === definition.name);
  const child = release.controlPlane?.children.find(({ component }) => component === definition.name);
  const isKuadrant = operator?.program === KUADRANT;
  if (isKuadrant) {
    refuseUnread(release, given);
    refuseAbsentChildren(release, context.stack);
  }
  const { parts, describe } = operator
    ? fromOperator(definition, rendering, release, operator, context)
    : child
      ? asChild(child, rendering, release, given)
      : rendering;
  if (!release.controlPlane) return { parts, describe };
  return {
    parts: parts.map(afterControlPlane),
    // What marks a rival install for a built-in release is this one's own CRD.
    describe: () => ({ ...(isKuadrant ? controlPlaneTraits(describe(), release) : describe()), conflicts: undefined }),
  };
}
