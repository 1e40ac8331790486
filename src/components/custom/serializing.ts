/** Has objects that someone else wrote take the shared settings each time that they are serialized. */
import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { Manifest } from '../../core/manifest';
import { serialize } from '../../serializer';
import { OptionUsage, Settings } from '../../values/settings';
import { Token } from '../../values/token';
import { stackOptionsIn } from '../base/cluster';

/** The shared settings as they are, and with those that come from the stack left open for a chart. */
export type InheritedSettings = Readonly<Record<'known' | 'open', Settings<StackOptions>>>;

/** @param given the component's own props, which win over its stack's. */
export function inheritedSettings(scope: IConstruct, given: object): InheritedSettings {
  const inherited = stackOptionsIn(scope);
  const own = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const options = { ...inherited, ...own } as StackOptions;
  const isInherited = ([key = '']: readonly (string | number)[]): boolean => !Object.hasOwn(own, key);
  return {
    known: new Settings(options, new OptionUsage(false)),
    open: new Settings(options, new OptionUsage(inherited !== undefined, isInherited)),
  };
}

/** cdk8s has no way to change what another library's object serializes to, but for replacing its `toJson`. */
export function applyOnSerializing(
  object: ApiObject,
  { known, open }: InheritedSettings,
  change: (manifest: Manifest, stack: Settings<StackOptions>) => unknown,
): void {
  const asWritten = object.toJson.bind(object) as () => Manifest;
  object.toJson = (): unknown => {
    const input = asWritten();
    const compute = (manifest: Manifest): unknown => change(manifest, open);
    // As a token, the whole manifest is computed again for a chart.
    return new Token({ input, compute }, serialize(change(input, known))).resolve();
  };
}
