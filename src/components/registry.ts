/** The one list of what a stack can hold. A new component adds itself here. */
import type { Construct } from 'constructs';
import type { StackOptions } from '../../imports/options';
import type { ComponentTemplate } from '../tree/definition';
import { dig } from '../core/manifest';
import { orElse, type Val } from '../values';
import { OptionUsage, Settings } from '../values/settings';
import { Authorino } from './authorino';
import { authorino } from './authorino/definition';
import type { Component } from './base/component';
import { type Definition, enabledWithKuadrant, kuadrantEnabled } from './base/context';
import { ResolvedOptions } from './base/resolved-options';
import { DnsOperator } from './dns-operator';
import { dnsOperator } from './dns-operator/definition';
import { KuadrantOperator } from './kuadrant-operator';
import { kuadrantOperator } from './kuadrant-operator/definition';
import { Limitador } from './limitador';
import { limitador } from './limitador/definition';
import { McpGateway } from './mcp-gateway';
import { mcpGateway } from './mcp-gateway/definition';
import { TrusteeOperator } from './trustee-operator';
import { trusteeOperator } from './trustee-operator/definition';
import { trusteeTenant } from './trustee/definition';

/** A component that one section of the stack's options configures. */
export interface Section {
  /** Where its options are. */
  readonly path: readonly string[];
  readonly definition: Definition<never>;
  readonly construct: new (scope: Construct, id: string, props: never) => Component;
  readonly enabled: (stack: Settings<StackOptions>) => Val<boolean>;
  /** Set when it does not live in the stack's namespace. */
  readonly ownNamespace?: boolean;
}

export const SECTIONS: readonly Section[] = [
  { path: ['kuadrantOperator'], definition: kuadrantOperator, construct: KuadrantOperator, enabled: kuadrantEnabled },
  {
    path: ['authorino'],
    definition: authorino,
    construct: Authorino,
    enabled: (stack) => enabledWithKuadrant(stack, 'authorino'),
  },
  {
    path: ['limitador'],
    definition: limitador,
    construct: Limitador,
    enabled: (stack) => enabledWithKuadrant(stack, 'limitador'),
  },
  {
    path: ['dnsOperator'],
    definition: dnsOperator,
    construct: DnsOperator,
    enabled: (stack) => enabledWithKuadrant(stack, 'dnsOperator'),
  },
  {
    path: ['mcpGateway'],
    definition: mcpGateway,
    construct: McpGateway,
    enabled: (stack) => orElse(stack.section('mcpGateway').value('enabled'), false),
  },
  {
    path: ['trustee', 'operator'],
    definition: trusteeOperator,
    construct: TrusteeOperator,
    enabled: (stack) => orElse(stack.section('trustee').section('operator').value('enabled'), false),
    ownNamespace: true,
  },
];

export function optionsOf({ path }: Section, options: StackOptions): ResolvedOptions {
  return new ResolvedOptions(options, path, (dig(options, ...path) ?? {}) as ResolvedOptions['options']);
}

/** A section's component with its install-time options left open. */
export function templateOf(section: Section, options: StackOptions, component?: Component): ComponentTemplate {
  const usage = new OptionUsage(true);
  const stack = new Settings(options, usage);
  const { parts } = section.definition.render({
    options: new Settings(optionsOf(section, options).options as never, usage, section.path),
    stack,
    kuadrant: kuadrantEnabled(stack),
    // A stack's own members come before any that the user adds.
    claim: () => true,
  });
  const { name } = section.definition;
  const chart = section.ownNamespace ? name : undefined;
  return { name, chart, component: component?.node.path, enabled: section.enabled(stack), parts, usage };
}

/** Any tenant, with all of its options left open. */
export function tenantTemplate(options: StackOptions): ComponentTemplate {
  const usage = new OptionUsage(true);
  const { parts } = trusteeTenant.render({
    options: new Settings<never>(undefined, usage),
    stack: new Settings(options, usage),
    kuadrant: false,
    claim: () => true,
  });
  const perTenant = { schema: trusteeTenant.schema, defaults: options.trustee?.defaults };
  return { name: trusteeTenant.name, perTenant, enabled: true, parts, usage };
}
