/** Renders one component without constructs, which is quick enough to try hundreds of options. */
import type { StackOptions } from '../../imports/options';
import { type Definition, kuadrantEnabled } from '../components/base/context';
import { dig, identityOf, type Manifest } from '../core/manifest';
import { serialize } from '../serializer';
import type { ComponentDescription } from '../tree/definition';
import { OptionUsage, Settings } from '../values/settings';
import { withValue } from './values';

/** A definition, and where its options are. */
export interface Renderable {
  readonly path: readonly string[];
  readonly definition: Pick<Definition<never>, 'name' | 'schema' | 'render'>;
}

export interface Rendered {
  /** By the id of the part. The CRDs are left out. */
  readonly objects: ReadonlyMap<string, Manifest>;
  /** By the id of the part, also of one that these options leave out. */
  readonly identities: ReadonlyMap<string, string>;
  /** How many objects the component has in all. */
  readonly size: number;
  /** Whether the component refuses these options. */
  readonly refused: boolean;
  readonly describe: () => ComponentDescription;
}

/** @param only the ids of the parts that are wanted. @default all */
export function renderSection(section: Renderable, given: StackOptions, only?: readonly string[]): Rendered {
  const options = withValue(given, ['crds', 'enabled'], false);
  const usage = new OptionUsage(false);
  const stack = new Settings(options, usage);
  const { parts, describe } = section.definition.render({
    options: new Settings(dig(options, ...section.path) as never, usage, section.path),
    stack,
    kuadrant: kuadrantEnabled(stack),
    claim: () => true,
  });
  const emitted = parts.filter(({ when = true }) => when === true);
  const wanted = emitted.filter(({ id }) => only?.includes(id) ?? true);
  return {
    objects: new Map(wanted.map(({ id, manifest }) => [id, serialize(manifest) as Manifest])),
    identities: new Map(parts.map(({ id, manifest }) => [id, identityOf(manifest as Manifest)])),
    size: emitted.length,
    refused: usage.rules.some(({ severity }) => severity === 'error'),
    describe,
  };
}
