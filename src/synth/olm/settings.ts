import { type Finding, OptionsError } from '../../core/finding';
import type { Plan } from '../../core/plan';
import { optionProblem } from '../gitops/settings';

/** The `olm` options with their defaults. */
export interface OlmSettings {
  readonly packageName: string;
  readonly version: string;
  readonly channel: string;
  readonly replaces?: string;
  readonly skips?: readonly string[];
  readonly bundleImage: string;
  readonly catalogImage: string;
  readonly serviceAccountName?: string;
  readonly noServiceAccount?: boolean;
}

export const DEFAULT_PACKAGE = 'kuadrant-umbrella';

/** Stands in until the user names a registry. Nobody can publish under it. */
export const EXAMPLE_REGISTRY = 'registry.example.com/kuadrant';

export function olmSettings(plan: Plan): OlmSettings {
  const given = plan.options.olm ?? {};
  const { packageName = DEFAULT_PACKAGE, version = plan.version, channel = 'stable' } = given;
  const registry = (plan.options.containerRegistry ?? EXAMPLE_REGISTRY).replace(/\/+$/, '');
  const problems: Finding[] = [];
  const refuse = (field: string, message: string, remedy: string) =>
    problems.push(optionProblem(plan, `olm.${field}`, message, remedy));

  if (plan.components.some(({ olmPackage }) => olmPackage === packageName)) {
    refuse('packageName', `${packageName} is one of upstream's packages`, 'Choose a name of your own.');
  }
  const earlier = [
    ...(given.replaces ? [['replaces', given.replaces] as const] : []),
    ...(given.skips ?? []).map((skip, index) => [`skips[${index}]`, skip] as const),
  ];
  for (const [field, other] of earlier.filter(([, other]) => !isBefore(other, version))) {
    refuse(field, `${other} is not lower than the bundle's version, ${version}`, 'Raise olm.version.');
  }
  if (problems.length) throw new OptionsError(problems);

  return {
    ...given,
    packageName,
    version,
    channel,
    bundleImage: given.bundleImage ?? `${registry}/${packageName}-bundle:v${version}`,
    catalogImage: given.catalogImage ?? `${registry}/${packageName}-catalog:${channel}`,
  };
}

function isBefore(a: string, b: string): boolean {
  // A pre-release comes before its release, and "z" repeated sorts after any that the schema admits.
  const key = (version: string) => (version.includes('-') ? version : `${version}-${'z'.repeat(23)}`);
  return key(a).localeCompare(key(b), 'en', { numeric: true }) < 0;
}

export function bundleName({ packageName, version }: OlmSettings, ofVersion = version): string {
  return `${packageName}.v${ofVersion}`;
}

/** The upgrade edge. The range lets a catalog that holds only this bundle upgrade any earlier one. */
export function upgradeEdge(settings: OlmSettings): { replaces?: string; skips?: string[]; skipRange: string } {
  return {
    replaces: settings.replaces && bundleName(settings, settings.replaces),
    skips: settings.skips?.map((version) => bundleName(settings, version)),
    skipRange: `<${settings.version}`,
  };
}
