import type { StackOptions } from '../../../imports/options';
import type { ComponentTemplate } from '../../tree/definition';
import { renderOpen } from '../../values/render-open';
import { Settings } from '../../values/settings';
import type { Component } from '../base/component';
import { kuadrantEnabled } from '../base/context';
import { optionsOf, type Section } from '../base/section';
import { renderComponent } from '../release/render';
import { trusteeTenant } from '../trustee/definition';
import { stackSchema } from './schema';

/** A section's component with its install-time options left open. */
export function templateOf(section: Section, options: StackOptions, component?: Component): ComponentTemplate {
  return renderOpen([stackSchema], (usage) => {
    const stack = new Settings(options, usage);
    const { parts } = renderComponent(section.definition, {
      options: new Settings(optionsOf(section, options).options as never, usage, section.path),
      stack,
      kuadrant: kuadrantEnabled(stack),
      // A stack's own members come before any that the user adds.
      claim: () => true,
    });
    const { name, helm } = section.definition;
    const chart = section.ownNamespace ? name : undefined;
    return { name, chart, helm, component: component?.node.path, enabled: section.enabled(stack), parts, usage };
  });
}

/** Any tenant, with all of its options left open. */
export function tenantTemplate(options: StackOptions): ComponentTemplate {
  return renderOpen([trusteeTenant.schema, stackSchema], (usage) => {
    const { parts } = trusteeTenant.render({
      options: new Settings<never>(undefined, usage),
      stack: new Settings(options, usage),
      kuadrant: false,
      claim: () => true,
    });
    const path = ['trustee', 'tenants'] as const;
    const perTenant = { path, schema: trusteeTenant.schema, defaults: options.trustee?.defaults };
    return { name: trusteeTenant.name, perTenant, enabled: true, parts, usage };
  });
}
