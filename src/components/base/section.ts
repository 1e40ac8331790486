import type { Construct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { dig } from '../../core/manifest';
import { orElse, type Val } from '../../values';
import type { Settings } from '../../values/settings';
import type { Component } from './component';
import type { SectionDefinition } from './context';
import { ResolvedOptions } from './resolved-options';

/** An entry of the registry: a definition, and the construct that a stack makes of it. */
export interface Section extends Pick<SectionDefinition<never>, 'path' | 'ownNamespace'> {
  readonly definition: SectionDefinition<never>;
  readonly construct: new (scope: Construct, id: string, props: never) => Component;
  readonly enabled: (stack: Settings<StackOptions>) => Val<boolean>;
}

interface Switch {
  readonly enabled?: boolean;
}

export function section(definition: SectionDefinition<never>, construct: Section['construct']): Section {
  const { path, schema, ownNamespace } = definition;
  const byOption = (stack: Settings<StackOptions>): Val<boolean> => {
    const own = path.reduce<Settings<Switch>>((above, key) => above.section(key as never), stack as Settings<Switch>);
    return orElse(own.value('enabled'), schema.properties?.enabled?.default === true);
  };
  return { path, definition, construct, enabled: definition.enabled ?? byOption, ownNamespace };
}

export function optionsOf({ path }: Section, options: StackOptions): ResolvedOptions {
  return new ResolvedOptions(options, path, (dig(options, ...path) ?? {}) as ResolvedOptions['options']);
}
