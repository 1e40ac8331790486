/** What the controller may do. It has neither `escalate` nor `*`, so it can grant nothing beyond this list. */
import { STACK_RESOURCE } from '../../apis/stack-resource';
import { OptionsError } from '../../core/finding';
import { displayName, groupOf, type Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { allow, compact, RBAC_GROUP, type Rule, rulesFor } from './rules';
import STACK_RULES from './stack-rules.json';

/** What the loop and the rollout need, besides managing the stack's objects. */
const OWN_RULES: readonly Rule[] = [
  allow(STACK_RESOURCE.group, STACK_RESOURCE.plural, 'get list watch'),
  allow(STACK_RESOURCE.group, `${STACK_RESOURCE.plural}/status`, 'patch update'),
  allow('', 'events', 'create patch'),
  // The election and the lock.
  allow('coordination.k8s.io', 'leases', 'get list watch create update patch delete'),
  // The cause of a failed rollout is in its pods. Annotating one makes the kubelet refresh its mounted files.
  allow('', 'pods', 'get list watch patch'),
  // A Deployment whose selector changes is replaced while its ReplicaSet goes on serving.
  allow('apps', 'replicasets', 'get list watch patch delete'),
  // Preflight reads the Secrets that pods need. A takeover stores its backup, and rewrites Helm's records.
  allow('', 'secrets', 'get list create patch'),
  allow('gateway.networking.k8s.io', 'gatewayclasses', 'get list'),
  // A takeover from OLM v0.
  allow('operators.coreos.com', 'subscriptions clusterserviceversions operatorconditions', 'get list delete'),
];

/** Why the controller cannot be given what it takes to write a role. */
function excessOf(role: Manifest): string | undefined {
  if (groupOf(role.apiVersion) !== RBAC_GROUP) return undefined;
  if (role.aggregationRule) return 'is aggregated, and only an account with every permission may write such a role';
  const words = rulesFor([role]).flatMap(({ apiGroups = [], resources = [], nonResourceURLs = [], verbs }) =>
    [apiGroups, resources, nonResourceURLs, verbs].flat(),
  );
  const word = words.find((each) => each.includes('*') || each === 'escalate');
  return word && `grants "${word}", which the controller would need too, and is never given`;
}

/** The rules for any stack of built-in components, and for whatever else this one holds. */
export function controllerRules({ objects }: Plan): Rule[] {
  const problems = objects.flatMap(({ manifest, location }) => {
    const message = excessOf(manifest);
    if (!message) return [];
    const remedy = 'List what the role allows, or take it out of the stack and apply it yourself.';
    return { check: 'options', severity: 'error' as const, location, object: displayName(manifest), message, remedy };
  });
  if (problems.length > 0) throw new OptionsError(problems);
  return compact([...OWN_RULES, ...STACK_RULES, ...rulesFor(objects.map(({ manifest }) => manifest))]);
}
