/** Warnings about options that are set and have no effect. */
import type { StackOptions } from '../../../imports/options';
import { fieldName, type Finding } from '../../core/finding';
import { isRecord } from '../../core/manifest';
import { OptionUsage, Settings } from '../../values/settings';
import { CUSTOM } from '../../values/token';
import { optionsOf, type Section } from '../base/section';
import { SECTIONS } from '../registry';

type Path = readonly string[];
type Idle = Pick<Finding, 'field' | 'message' | 'remedy'>;

export function isOn(section: Section, options: StackOptions): boolean {
  return section.enabled(new Settings(options, new OptionUsage(false))) === true;
}

/** Settings of a component that is off without the user having said so are most likely a mistake. */
function idleSections(options: StackOptions): Idle[] {
  return SECTIONS.filter((section) => {
    // Where an operator is, and what it serves, also describes one that is installed some other way.
    const { namespace: _, multiTenant: __, ...given } = optionsOf(section, options).options;
    return !isOn(section, options) && given.enabled === undefined && Object.keys(given).length > 0;
  }).map(({ path }) => ({
    field: fieldName(path),
    message: 'has settings, but is off, so they have no effect',
    remedy: `Set ${fieldName([...path, 'enabled'])} to true, or to false if you mean it.`,
  }));
}

function idlePeers({ networkPolicies, networkPeers = {}, trustee }: StackOptions): Idle[] {
  // A tenant has a network policy of its own, which reads the peers for monitoring.
  const idle = Object.keys(networkPeers).filter((key) => key !== 'monitoring' || !trustee?.tenants?.length);
  if (networkPolicies !== undefined || idle.length === 0) return [];
  return [
    {
      field: 'networkPeers',
      message: 'has no effect without network policies, so all traffic is still admitted',
      remedy: 'Set networkPolicies to true, or to false if you mean it.',
    },
  ];
}

/** Not an error, since a fleet's shared options may set a value that only some of its stacks expose. */
function idleCustom({ custom }: StackOptions, exposed: readonly Path[], early: readonly Path[]): Idle[] {
  const startsWith = (whole: Path, start: Path): boolean => start.every((key, index) => whole[index] === key);
  const idle = (value: unknown, path: Path): Idle[] => {
    const isAt = (each: Path): boolean => each.length === path.length && startsWith(each, path);
    const field = fieldName(path);
    if (value == null) return [];
    if (early.some(isAt)) {
      const message = 'has no effect where it was exposed before the stack was constructed';
      return [{ field, message, remedy: 'Call exposeValue after constructing the stack.' }];
    }
    if (exposed.some(isAt)) return [];
    if (isRecord(value)) return Object.entries(value).flatMap(([key, inner]) => idle(inner, [...path, key]));
    const known = [...new Set(exposed.map((each) => fieldName(each)))].sort().join(', ');
    const remedy = known ? `Use one of: ${known}.` : 'Remove it, or read it in an app with exposeValue.';
    return [{ field, message: 'is not exposed, so it has no effect', remedy }];
  };
  return idle(custom, [CUSTOM]);
}

/** @param early those of the exposed values that were read before there was a stack to set them */
export function idleOptions(
  path: string,
  options: StackOptions,
  exposed: readonly Path[],
  early: readonly Path[],
): Finding[] {
  const all = [...idleSections(options), ...idlePeers(options), ...idleCustom(options, exposed, early)];
  return all.map((idle) => ({ check: 'options', severity: 'warning', location: { path }, ...idle }));
}
