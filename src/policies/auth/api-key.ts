import type { ApiObjectMetadataDefinition } from 'cdk8s';
import type { AuthCredentials, AuthRules } from '../../../imports';
import { isRecord, type StringMap } from '../../core/manifest';
import type { KubernetesObject } from '../reference';
import type { Site } from '../site';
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

export function apiKeyRules(
  site: Site,
  { keyLabels, keys = [], allNamespaces, credentials }: ApiKeyOptions,
): AuthRules {
  if (
    !isRecord(keyLabels) ||
    !Object.entries(keyLabels).some(([label, value]) => value != null && !(label in WATCHED))
  ) {
    const remedy = "Give a label of this API's own, as in { app: 'toystore' }.";
    throw site.error('keyLabels', "with no label, every other API's keys would open this one.", remedy);
  }
  const unset = Object.keys(keyLabels).find((label) => keyLabels[label] == null);
  if (unset) {
    const cause = 'this label has no value, and without it more keys would open this API.';
    throw site.error(`keyLabels.${unset}`, cause, 'Give it a value, or leave it out.');
  }
  const home = allNamespaces ? undefined : site.stackNamespace;
  keys.forEach(({ kind, name, metadata }, index) => {
    if (kind !== 'Secret' || !metadata) {
      const remedy = 'Give a Secret that this app makes. Label any other where it is made.';
      throw site.error(`keys[${index}]`, `${kind} ${name} cannot be labelled as a key.`, remedy);
    }
    if (home && metadata.namespace && metadata.namespace !== home) {
      const cause = `Secret ${name} is in the namespace ${metadata.namespace}, and Authorino looks for keys in Kuadrant's.`;
      throw site.error(`keys[${index}]`, cause, `Put the Secret in ${home}, or set allNamespaces.`);
    }
  });
  return {
    authentication: {
      'api-key': {
        apiKey: { selector: { matchLabels: { ...keyLabels, ...WATCHED } }, allNamespaces },
        credentials: credentials ?? { authorizationHeader: { prefix: 'APIKEY' } },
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
