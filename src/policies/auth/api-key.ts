import type { ApiObjectMetadataDefinition } from 'cdk8s';
import type { AuthCredentials, AuthRules } from '../../../imports';
import { isRecord, type StringMap } from '../../core/manifest';
import { count, gt, merge } from '../../values';
import { currentOf, derive, guarded, isToken } from '../../values/token';
import type { KubernetesObject } from '../reference';
import type { PendingConstruct } from '../pending-construct';
import { passOnUser } from './identity';

/** The options of `AuthPolicy.apiKey`. */
export interface ApiKeyOptions {
  /**
   * The labels that make a Secret a key for this API. It also needs `authorino.kuadrant.io/managed-by: authorino`,
   * and holds the key under `api_key`.
   */
  readonly keyLabels: StringMap;
  /**
   * Secrets of this app to put all those labels on.
   * @default none: the keys are made elsewhere
   */
  readonly keys?: readonly (KubernetesObject & { readonly metadata: ApiObjectMetadataDefinition })[];
  /**
   * Take keys from every namespace, so that whoever can create a Secret anywhere can give themselves one.
   * @default false: only from Kuadrant's namespace, wherever the policy is
   */
  readonly allNamespaces?: boolean;
  /**
   * Where a request carries its key.
   * @default the header `Authorization: APIKEY <key>`
   */
  readonly credentials?: AuthCredentials;
}

// Authorino watches only Secrets with this label. It would load a key that lacks it, and then never see it revoked.
const WATCHED = { 'authorino.kuadrant.io/managed-by': 'authorino' };

// A limit whose counter has no value does not count the request, so a key with no user id stands for itself.
const SECRET = 'auth.identity.metadata';
const USER = "'secret.kuadrant.io/user-id'";
const OWNER = `has(${SECRET}.annotations) && ${USER} in ${SECRET}.annotations ? ${SECRET}.annotations[${USER}] : ${SECRET}['namespace'] + '/' + ${SECRET}.name`;

/** The labels that select the keys. */
function checkedLabels(pending: PendingConstruct, given: StringMap): StringMap {
  const keyLabels = currentOf(given);
  if (
    !isRecord(keyLabels) ||
    !Object.entries(keyLabels).some(([label, value]) => value != null && !(label in WATCHED))
  ) {
    const remedy = "Give a label of this API's own, as in { app: 'toystore' }.";
    throw pending.error('keyLabels', "with no label, every other API's keys would open this one.", remedy);
  }
  const unset = Object.keys(keyLabels).find((label) => keyLabels[label] == null);
  if (unset) {
    const cause = 'this label has no value, and without it more keys would open this API.';
    throw pending.error(`keyLabels.${unset}`, cause, 'Give it a value, or leave it out.');
  }
  if (!isToken(given)) return { ...given, ...WATCHED };
  return guarded(
    derive(given, (labels) => merge(labels, WATCHED)),
    {
      holds: (labels) => gt(count(labels), 1),
      message: "has no label, so every other API's keys would open this one",
      remedy: "Give a label of this API's own.",
    },
  ) as StringMap;
}

/** `allNamespaces`, once it is sure that Authorino finds the keys with it. */
function checkedReach(
  pending: PendingConstruct,
  { keys = [], keyLabels, allNamespaces }: ApiKeyOptions,
): boolean | undefined {
  if (keys.length > 0 && isToken(keyLabels)) {
    const cause = 'the keys cannot be given labels whose names are not known until a chart is installed.';
    throw pending.error('keyLabels', cause, "Expose each label's value, as in { app: exposeValue(...) }.");
  }
  const home = pending.stackNamespace;
  let reach = allNamespaces;
  keys.forEach(({ kind, name: given, metadata }, index) => {
    const [name, namespace] = currentOf([given, metadata?.namespace]);
    if (kind !== 'Secret' || !metadata) {
      const remedy = 'Give a Secret that this app makes. Label any other where it is made.';
      throw pending.error(`keys[${index}]`, `${kind} ${name} cannot be labelled as a key.`, remedy);
    }
    if (!home || !namespace || namespace === home) return;
    const cause = `Secret ${name} is in the namespace ${namespace}, and Authorino looks for keys in Kuadrant's.`;
    if (!currentOf(allNamespaces)) {
      throw pending.error(`keys[${index}]`, cause, `Put the Secret in ${home}, or set allNamespaces.`);
    }
    reach = guarded(reach, { holds: (all) => all, message: 'must be true', remedy: cause });
  });
  return reach;
}

export function apiKeyRules(pending: PendingConstruct, options: ApiKeyOptions): AuthRules {
  const matchLabels = checkedLabels(pending, options.keyLabels);
  const allNamespaces = checkedReach(pending, options);
  return {
    authentication: {
      'api-key': {
        apiKey: { selector: { matchLabels }, allNamespaces },
        credentials: options.credentials ?? { authorizationHeader: { prefix: 'APIKEY' } },
      },
    },
    response: passOnUser(OWNER),
  };
}

export function labelKeys({ keys = [], keyLabels }: ApiKeyOptions): void {
  for (const { metadata } of keys) {
    for (const [label, value] of Object.entries({ ...keyLabels, ...WATCHED })) metadata.addLabel(label, value);
  }
}
