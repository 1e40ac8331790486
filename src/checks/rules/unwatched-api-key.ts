import type { Subject } from '../../core/check';
import { fields, labelsOf, mention, namespaceOf, specOf, text, walk } from '../lib/fields';
import { AUTH_CONFIG, AUTH_POLICY, AUTHORINO, SECRET } from '../lib/kinds';
import { LabelIndex } from '../lib/label-index';
import { kuadrantNamespace } from '../lib/secret-uses';
import { labelSelector } from '../../core/selector';
import { distinctPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';
import type { Inventory } from '../inventory';

const [LABEL, VALUE] = ['authorino.kuadrant.io/managed-by', 'authorino'];

/** Whether an Authorino of the input is told to watch other Secrets than it does by default. */
function watchesOthers(input: Inventory): boolean {
  return (
    input.ofKind(AUTHORINO).some((each) => text(specOf(each).secretLabelSelectors)) ||
    distinctPods(input).some(({ spec }) => /secret.label.selector/i.test(JSON.stringify(spec.containers ?? '')))
  );
}

export const unwatchedApiKey: BuiltInCheck = {
  id: 'unwatched-api-key',
  severity: 'warning',
  summary: 'A Secret that a policy takes as an API key lacks the label by which Authorino watches Secrets.',
  reason:
    'Authorino reads such a key only when it loads the policy. A new key is refused until then, and a changed or ' +
    'deleted one goes on working. Nothing is reported if an Authorino in the input has its own `secretLabelSelectors`.',
  remedy: `Give the Secret the label \`${LABEL}: ${VALUE}\`.`,
  run(input, report) {
    const policies = input.ofKinds([AUTH_POLICY, AUTH_CONFIG]);
    if (policies.length === 0) return;
    const unwatched = input
      .ofKind(SECRET)
      .map((secret) => ({ secret, namespace: namespaceOf(secret), labels: labelsOf(secret.manifest) }))
      .filter(({ labels }) => labels[LABEL] !== VALUE);
    if (unwatched.length === 0) return;

    const index = new LabelIndex(unwatched);
    const asked = new Set<string>();
    const keys = new Map<Subject, Subject>();
    for (const policy of policies) {
      const home = policy.manifest.kind === 'AuthPolicy' ? kuadrantNamespace(input) : namespaceOf(policy);
      walk(policy.manifest.spec, ['spec'], (key, value) => {
        const selector = key === 'apiKey' && labelSelector(fields(value).selector);
        if (!selector || asked.has(`${home} ${JSON.stringify(value)}`)) return;
        asked.add(`${home} ${JSON.stringify(value)}`);
        const everywhere = fields(value).allNamespaces === true || !home;
        const found = everywhere ? index.select(selector) : [home, ''].flatMap((each) => index.select(selector, each));
        for (const { secret } of found) if (!keys.has(secret)) keys.set(secret, policy);
      });
    }
    if (keys.size === 0 || watchesOthers(input)) return;
    for (const [secret, policy] of keys) {
      report(secret, {
        field: ['metadata', 'labels'],
        message: `is an API key of ${mention(policy)}, but Authorino does not watch it. So the key goes on working after it is changed or deleted`,
      });
    }
  },
};
