/** What a stack says of its `release`: how it was read, how it differs from what is built in, and what it risks. */
import type { StackOptions } from '../../../imports/options';
import type { Finding } from '../../core/finding';
import { dig, displayName, type Manifest } from '../../core/manifest';
import { nearestRelease } from '../../core/releases';
import { OptionUsage, Settings } from '../../values/settings';
import type { Definition } from '../base/context';
import { differences } from './differences';
import { managerOf, mapsAt, type Note, type UpstreamRelease, type ReleasedOperator } from './model';
import { DEPENDENCIES, isCrd, isUpstreams } from './programs';

type Warning = Note & { readonly field?: string };

function builtInObjects(definition: Definition<never>, version: string): Manifest[] {
  const usage = new OptionUsage(false);
  const context = {
    options: new Settings<never>(undefined, usage),
    stack: new Settings({ version } as StackOptions, usage),
  };
  const { parts } = definition.render({ ...context, kuadrant: true, claim: () => true });
  return parts.filter((part) => isUpstreams(part) || isCrd(part.manifest)).map(({ manifest }) => manifest as Manifest);
}

function comparison(release: UpstreamRelease, builtIn: (operator: ReleasedOperator) => Manifest[]): Warning[] {
  const children = (release.controlPlane?.children ?? []).map(({ name }) => name);
  const lines = [
    ...(children.length > 0
      ? [`its control plane deploys ${children.join(', ')}, so the output holds none of them`]
      : []),
    ...release.operators.flatMap((each) =>
      differences(builtIn(each), [...each.crds, each.deployment, ...each.objects]),
    ),
  ];
  if (lines.length === 0) return [];
  const nearest = nearestRelease(release.version);
  const message = `${release.version} differs from ${nearest}, the nearest built-in release:${lines.map((line) => `\n    ${line}`).join('')}`;
  return [
    { message, remedy: `The output follows the release. The options and the typed policies are those of ${nearest}.` },
  ];
}

function absentOperators({ version, operators, controlPlane }: UpstreamRelease, options: StackOptions): Warning[] {
  const absent = DEPENDENCIES.filter(
    (each) =>
      !operators.some(({ program }) => program === each) &&
      !controlPlane?.children.includes(each) &&
      ![dig(options, each.section, 'enabled'), dig(options, each.section, 'operator', 'enabled')].includes(false),
  );
  if (absent.length === 0) return [];
  const message = `does not hold ${absent.map(({ name }) => name).join(', ')}, so the stack has upstream's from the built-in ${nearestRelease(version)}`;
  return [{ message, remedy: 'To run the same build of all, put their bundles or manifests in the same folder.' }];
}

function denials({ operators }: UpstreamRelease): Warning[] {
  const deniesAll = (each: Manifest): boolean =>
    each.kind === 'NetworkPolicy' &&
    Object.keys(dig(each, 'spec', 'podSelector') ?? {}).length === 0 &&
    mapsAt(each, 'spec', 'ingress').length === 0 &&
    ((dig(each, 'spec', 'policyTypes') as string[] | undefined)?.includes('Ingress') ?? true);
  return operators
    .flatMap(({ objects }) => objects.filter(deniesAll))
    .map(({ kind, metadata: { name } }) => ({
      message: `its ${kind} ${name} denies all incoming traffic to every pod in the stack's namespace, which cuts off your own pods there, such as Limitador's Redis`,
      remedy: 'Move them to another namespace, or include a NetworkPolicy that admits their clients.',
    }));
}

/** Shared settings that do not reach all of the release. */
function unreached(
  release: UpstreamRelease,
  options: StackOptions,
  builtIn: (operator: ReleasedOperator) => Manifest[],
): Warning[] {
  const portsOf = (all: readonly Manifest[]): unknown[] =>
    all.flatMap((each) => mapsAt(managerOf(each), 'ports')).map(({ name, containerPort }) => name ?? containerPort);
  const closed = (options.networkPolicies ? release.operators : []).flatMap((operator) => {
    const known = portsOf(builtIn(operator));
    const ports = portsOf([operator.deployment]).filter((port) => !known.includes(port));
    const message = `admits nothing to these new ports of ${displayName(operator.deployment)}: ${ports.join(', ')}`;
    return ports.length > 0
      ? [{ field: 'networkPolicies', message, remedy: 'If they have clients, include a NetworkPolicy for them.' }]
      : [];
  });
  const children = (release.controlPlane?.children ?? []).map(({ name }) => name).join(', ');
  const given = ['highAvailability', 'imagePullPolicy', 'scheduling', 'commonLabels', 'commonAnnotations'].filter(
    (key) => dig(options, key),
  );
  const switches = { 'crds.enabled': false, 'monitoring.enabled': true };
  const switched = Object.entries(switches).filter(([field, value]) => dig(options, ...field.split('.')) === value);
  const fields = [...given, ...switched.map(([field]) => field)];
  const message = `does not reach ${children}, which Kuadrant ${release.version} deploys itself, with their CRDs and one pod each`;
  return [
    ...closed,
    ...(children ? fields : []).map((field) => ({
      field,
      message,
      remedy: 'Nothing to do: it applies to the rest of the stack.',
    })),
  ];
}

/** @param definitions those of the built-in components. */
export function releaseWarnings(
  release: UpstreamRelease,
  options: StackOptions,
  definitions: readonly Definition<never>[],
  path: string,
): Finding[] {
  const builtIn = ({ program }: ReleasedOperator): Manifest[] =>
    builtInObjects(
      definitions.find(({ name }) => name === program.component) as Definition<never>,
      nearestRelease(release.version),
    );
  const all: Warning[] = [
    ...release.notes,
    ...comparison(release, builtIn),
    ...absentOperators(release, options),
    ...denials(release),
    ...unreached(release, options, builtIn),
  ];
  return all.map((warning) => ({
    check: 'options',
    severity: 'warning',
    location: { path },
    field: 'release',
    ...warning,
  }));
}
