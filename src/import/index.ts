/** `umbrella import`: from objects that someone has, to the options and objects of a stack that gives them back. */
import { App } from 'cdk8s';
import type { CheckExemption, ExternalObject, StackOptions } from '../../imports/options';
import { checkPlan } from '../checks';
import { Inventory } from '../checks/inventory';
import { backends, isMissing, nameOf, parents, targets } from '../checks/lib/references';
import { KuadrantStack } from '../components/stack';
import { count } from '../core/count';
import { UmbrellaError } from '../core/finding';
import { isClusterScoped, rankOfKind } from '../core/kinds';
import { displayName, identityOf, type Manifest } from '../core/manifest';
import type { Plan } from '../core/plan';
import { buildPlans } from '../synth/plan';
import { Resource, type ResourceProps } from '../tree/resource';
import { componentsOf } from './components';
import { HEADINGS, type Input, type Note } from './input';
import { ownObjects } from './own-objects';

/** A stack, ready to be written in either form. */
export interface Imported {
  readonly options: StackOptions;
  /** The user's own objects. What is referred to comes before what refers to it. */
  readonly objects: readonly Manifest[];
  readonly notes: readonly Note[];
}

function planOf(options: StackOptions, objects: readonly Manifest[]): Plan {
  const app = new App();
  // A lock in the working folder is another stack's.
  const stack = new KuadrantStack(app, 'kuadrant', { imageDigests: {}, ...options });
  for (const [index, manifest] of objects.entries()) new Resource(stack, `object-${index}`, manifest as ResourceProps);
  return buildPlans(app)[0] as Plan;
}

/** The gateways, routes and Services that the objects refer to, and that are not among them. */
function externalsOf(plan: Plan): Map<string, ExternalObject> {
  const input = new Inventory(plan.objects, { plan });
  const missing = [...targets(input).values(), ...parents(input), ...backends(input)].filter((to) =>
    isMissing(input, to),
  );
  return new Map(
    missing.map((to) => [nameOf(to), { kind: to.kind, namespace: to.namespace || undefined, name: to.name }]),
  );
}

/** An import has to synthesize as it is, and an object that it left out or mended would be a silent change. */
function exemptionsFor(plan: Plan): { exemptions: CheckExemption[]; notes: Note[] } {
  const byName = new Map(plan.objects.map(({ manifest }) => [displayName(manifest), manifest]));
  const exemptions = new Map<string, CheckExemption>();
  const errors = checkPlan(plan).filter(({ severity }) => severity === 'error');
  const notes = errors.map(({ check, object = '', field, message, remedy }) => {
    const manifest = byName.get(object);
    const { namespace, name } = manifest?.metadata ?? {};
    const reason = 'It had this error when it was imported. Mend it, and remove this exemption.';
    if (manifest) exemptions.set(`${check} ${object}`, { check, kind: manifest.kind, namespace, name, reason });
    const text = `${[object, field, message].filter(Boolean).join(': ')} [${check}]. ${remedy ?? ''}`.trim();
    return { heading: HEADINGS.errors, text };
  });
  return { exemptions: [...exemptions.values()], notes };
}

function unplaced(objects: readonly Manifest[], { namespace }: StackOptions): Note[] {
  const total = objects.filter((each) => !each.metadata.namespace && !isClusterScoped(each)).length;
  const text = `The stack puts ${count(total, 'object')} with no namespace into ${namespace}. To choose another, import again with --namespace.`;
  return total > 0 ? [{ heading: HEADINGS.review, text }] : [];
}

/** @param release the Kuadrant release, where the input does not tell. @default the one that the input is of */
export function importStack(input: Input, release?: string): Imported {
  const components = componentsOf(
    input.objects.map(({ manifest }) => manifest),
    release,
  );
  const rest = input.objects.filter(({ manifest, background }) => !background && !components.replaced.has(manifest));
  const own = ownObjects(
    rest.map(({ manifest }) => manifest),
    components.generatedLabels,
  );
  if (components.replaced.size + rest.length === 0) {
    throw new UmbrellaError('there is nothing to import\n  Check the path, or the context of the cluster.');
  }
  const objects = own.objects.sort((a, b) => rankOfKind(a) - rankOfKind(b) || (identityOf(a) < identityOf(b) ? -1 : 1));

  const externals = externalsOf(planOf(components.options, objects));
  const external = externals.size > 0 ? [...externals.values()] : undefined;
  const { exemptions, notes } = exemptionsFor(planOf({ ...components.options, checks: { external } }, objects));
  const checks = { ...(external && { external }), ...(exemptions.length > 0 && { exemptions }) };
  return {
    options: { ...components.options, ...(Object.keys(checks).length > 0 && { checks }) },
    objects,
    notes: [
      ...components.notes,
      ...unplaced(objects, components.options),
      ...notes,
      ...own.notes,
      ...[...externals.keys()].map((text) => ({ heading: HEADINGS.external, text })),
      ...input.notes,
    ],
  };
}

/** The notes as Markdown, which also reads well on a terminal. The most pressing come first. */
export function notesText(notes: readonly Note[], most = Infinity): string {
  return Object.values(HEADINGS)
    .flatMap((heading) => {
      const texts = notes.filter((note) => note.heading === heading).map(({ text }) => text);
      const shown = texts.length > most ? [...texts.slice(0, most - 1), `and ${texts.length - most + 1} more`] : texts;
      return texts.length > 0 ? `${heading}:\n\n${shown.map((text) => `- ${text}\n`).join('')}` : [];
    })
    .join('\n');
}
