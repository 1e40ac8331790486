/** Reads from charts that were written earlier which objects they install. */
import { parseDocument } from 'yaml';
import type { StackObject } from '../../checks/removal';
import { holdsData } from '../../core/keep';
import { dig, type Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import type { ComponentTemplate } from '../../tree/definition';
import * as v from '../../values';

/** The template of an object that no component's template stands for, as a plain manifest. */
export function withoutActions(template: string, namespace: string): string {
  return template
    .replace(/^ *\{\{-.*\r?\n/gm, '')
    .replace(/\{\{ \$?\.Release\.Namespace\b.*?\}\}/g, JSON.stringify(namespace));
}

/** The components' objects that a chart's `values.yaml` switches on, less those that are always kept. */
export function switchedOn(text: string, plan: Plan, templates: readonly ComponentTemplate[]): StackObject[] {
  const document = parseDocument(text);
  // What a failed merge left behind says nothing of what is installed.
  if (document.errors.length > 0) return [];
  const values = { ...(document.toJS() as object), namespace: plan.namespace };
  const valueOf = v.evaluator((path) => dig(values, ...path));
  return templates
    .filter(({ perTenant, enabled }) => !perTenant && valueOf(enabled) === true)
    .flatMap(({ name: component, parts }) =>
      parts
        .filter(({ manifest, when = true }) => !holdsData(manifest) && valueOf(when) === true)
        .map(({ manifest: { apiVersion, kind, metadata } }) => {
          const identity = { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } };
          return { component, manifest: valueOf(identity) as Manifest };
        }),
    );
}
