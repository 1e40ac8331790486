/**
 * Lets the command drive an app whose own copy of this package is the first release. That release's command knew some
 * things about components by name, such as that a cluster has one Kuadrant resource. Today each component declares
 * them, so the app's components are given what their namesakes in this copy declare. Their objects are left alone.
 */
import { App } from 'cdk8s';
import { KuadrantStack } from '../../components/stack';
import type { PlanComponent } from '../../core/plan';
import type { ComponentTemplate } from '../../tree/definition';
import { mark, type Marks, marksOf } from '../../tree/marks';

/** The keys that the first release sets wherever they apply. */
const COMPONENT_KEYS = [
  ...['id', 'name', 'version', 'namespace', 'tenant', 'options', 'images', 'operands', 'health', 'foreignFields'],
  ...['requires', 'detectsAtStart', 'crds', 'olmPackage', 'reselected', 'signingKeys'],
];
const TEMPLATE_KEYS = ['name', 'component', 'perTenant', 'instance', 'chart', 'enabled', 'parts'];

const without = (keys: readonly string[], value: object = {}): object =>
  Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key)));

/** The marks of a stack of this copy's that has every component of the first release. */
function namesakes(): Marks[] {
  const options = { mcpGateway: { enabled: true }, trustee: { operator: { enabled: true }, tenants: [{ name: 'a' }] } };
  const stack = new KuadrantStack(new App(), 'namesakes', options);
  return stack.node.findAll().flatMap((each) => marksOf(each) ?? []);
}

function upgradedComponent(component: PlanComponent, ours: readonly Marks[]): PlanComponent {
  // Only a component that comes with an operator has an OLM package, so this tells the modes apart.
  const namesake = ours.find(
    (marks) => marks.component?.name === component.name && marks.component.olmPackage === component.olmPackage,
  );
  return { ...component, ...without(COMPONENT_KEYS, namesake?.component) };
}

function upgradedTemplates(templates: readonly ComponentTemplate[], ours: readonly Marks[]): ComponentTemplate[] {
  const known = ours.flatMap((marks) => marks.templates?.() ?? []);
  return templates.map((template) => {
    const { reading, ...rest } = template as ComponentTemplate & { readonly reading: ComponentTemplate['usage'] };
    // Only a stack's own members tell its charts about themselves.
    const namesake = template.instance ? undefined : known.find(({ name }) => name === template.name);
    return {
      ...rest,
      ...without([...TEMPLATE_KEYS, 'verify'], namesake),
      perTenant: template.perTenant && { ...namesake?.perTenant, ...template.perTenant },
      usage: reading,
    };
  });
}

/** Brings the marks of the first release up to date, and leaves all others as they are. */
export function upgradeMarks(app: App): void {
  let ours: Marks[] | undefined;
  for (const construct of app.node.findAll()) {
    const { formatVersion, component, templates } = marksOf(construct) ?? {};
    if (formatVersion !== undefined || !(component || templates)) continue;
    const known = (ours ??= namesakes());
    if (component) mark(construct, { component: upgradedComponent(component, known) });
    if (templates) mark(construct, { templates: () => upgradedTemplates(templates(), known) });
  }
}
