// Writes the permissions that the controller needs for any stack of built-in components, so that a change to them shows
// in a review. With --check it writes nothing, and exits 1 when the file is stale.
import { App } from 'cdk8s';
import { CRDS } from '../imports/crds';
import type { StackOptions } from '../imports/options';
import { KuadrantStack } from '../src/components/stack';
import type { Manifest } from '../src/core/manifest';
import type { Plan } from '../src/core/plan';
import { LINES } from '../src/core/releases';
import { compact, manage, type Rule, rulesFor } from '../src/synth/controller/rules';
import { buildPlans } from '../src/synth/plan';
import { templatesOf } from '../src/synth/render';
import { writeGenerated } from './generated';

/** What users put beside the components, so that adding a route or a certificate to the resource needs no new role. */
const USERS_KINDS = {
  'gateway.networking.k8s.io': ['Gateway', 'HTTPRoute', 'GRPCRoute', 'ReferenceGrant'],
  'cert-manager.io': ['Certificate', 'Issuer'],
};

const ALL_ON: StackOptions = {
  monitoring: { enabled: true },
  mcpGateway: { enabled: true },
  trustee: { operator: { enabled: true }, tenants: [{ name: 'a' }] },
};
const DIRECT: StackOptions = {
  authorino: { enabled: true, mode: 'direct' },
  limitador: { enabled: true, mode: 'direct' },
};
/** A template holds every object that a Helm value can switch on. These are the choices that it leaves no room for. */
const CHOICES: readonly StackOptions[] = [
  {},
  { ...DIRECT, controller: {} },
  { ...DIRECT, kuadrantOperator: { enabled: false } },
];

/** The rules in a part of a template, whatever conditions are around them. */
function rulesIn(value: unknown): Rule[] {
  if (typeof value !== 'object' || value === null) return [];
  return 'verbs' in value ? [value as Rule] : Object.values(value).flatMap(rulesIn);
}

function rulesOfStack(options: StackOptions): Rule[] {
  const app = new App();
  new KuadrantStack(app, 'stack', options);
  const plan = buildPlans(app)[0] as Plan;
  const drafts = templatesOf([app], plan).flatMap(({ parts }) => parts.map(({ manifest }) => manifest));
  const possible = drafts.map(({ apiVersion, kind, rules }): Manifest => ({
    apiVersion,
    kind,
    metadata: { name: '' },
    rules: rulesIn(rules),
  }));
  return [...rulesFor(plan.objects.map(({ manifest }) => manifest)), ...rulesFor(possible)];
}

const releases = Object.values(LINES).map((patches) => patches.at(-1));
const rules = compact([
  ...releases.flatMap((version) => CHOICES.flatMap((choice) => rulesOfStack({ ...ALL_ON, ...choice, version }))),
  ...CRDS.map((crd) => manage(crd)),
  ...Object.entries(USERS_KINDS).flatMap(([group, kinds]) => kinds.map((kind) => manage({ group, kind }))),
]);
writeGenerated('src/synth/controller/stack-rules.json', `${JSON.stringify(rules, null, 2)}\n`);
