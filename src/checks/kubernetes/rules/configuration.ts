import { dig } from '../../../core/manifest';
import { type Fields, fields, records, text } from '../../lib/fields';
import { quote } from '../../schema/fault';
import { isUnset, type Judge, needs, type Validator } from './judge';
import { DATA_KEY } from './shapes';

const MOST_BYTES = 1024 * 1024;
const RBAC = 'rbac.authorization.k8s.io';

/** The keys that a Secret of each type must have. */
const SECRET_KEYS = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
]);

/** Checks the keys and the size of a ConfigMap or a Secret, and gives the keys. Plain text wins over base64. */
function dataKeys(judge: Judge, object: Fields, encoded: string, plain: string): ReadonlyMap<string, number> {
  const sizes = new Map<string, number>();
  for (const field of [encoded, plain]) {
    for (const [key, value] of Object.entries(fields(object[field]))) {
      if (!DATA_KEY[1](key)) judge.fail([field, key], `the key must be ${DATA_KEY[0]}`);
      const content = text(value) ?? '';
      sizes.set(key, field === plain ? Buffer.byteLength(content) : Buffer.from(content, 'base64').length);
    }
  }
  const size = [...sizes.values()].reduce((sum, each) => sum + each, 0);
  if (size > MOST_BYTES) {
    const field = object.data ? 'data' : object[plain] ? plain : encoded;
    judge.fail([field], `holds ${size} bytes, and the most is ${MOST_BYTES} (1 MiB)`, 'Split it up.');
  }
  return sizes;
}

const binding: Validator = (judge, { kind, roleRef, subjects }) => {
  judge.require('roleRef');
  const global = kind === 'ClusterRoleBinding';
  if (global && fields(roleRef).kind === 'Role') judge.fail(['roleRef', 'kind'], 'must be ClusterRole here');
  // Not a rule of their own, since another API has a struct of the same name.
  records(subjects).forEach((subject, index) => {
    const at = (key: string) => ['subjects', index, key];
    const account = subject.kind === 'ServiceAccount';
    for (const key of ['kind', 'name', ...(global && account ? ['namespace'] : [])]) {
      if (isUnset(subject[key])) judge.lacks(at(key));
    }
    if (text(subject.kind) && !account && subject.kind !== 'User' && subject.kind !== 'Group') {
      judge.fail(at('kind'), `must be one of ServiceAccount, User, Group, not ${quote(subject.kind)}`);
    } else if (text(subject.apiGroup) && (account || subject.apiGroup !== RBAC)) {
      judge.fail(at('apiGroup'), account ? 'must be empty for a ServiceAccount' : `must be ${RBAC}`);
    }
  });
};

const webhook: Validator = (judge) => {
  judge.require('name', 'clientConfig', 'sideEffects', 'admissionReviewVersions');
  judge.choice('sideEffects', 'None', 'NoneOnDryRun');
  judge.choice('failurePolicy', 'Fail', 'Ignore');
  judge.range('timeoutSeconds', 1, 30);
};

/** The rules of data, claims, permissions and extensions of the API, by struct. */
export const CONFIGURATION_RULES: Readonly<Record<string, Validator>> = {
  ConfigMap: (judge, object) => void dataKeys(judge, object, 'binaryData', 'data'),
  Secret(judge, object) {
    const keys = dataKeys(judge, object, 'data', 'stringData');
    for (const key of SECRET_KEYS.get(String(object.type)) ?? []) {
      if (!keys.has(key)) judge.lacks(['data', key], `is required in a Secret of type ${String(object.type)}`);
    }
  },

  PersistentVolumeClaim: needs('spec'),
  PersistentVolumeClaimSpec(judge, spec) {
    judge.require('accessModes');
    judge.choice('accessModes', 'ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod');
    judge.choice('volumeMode', 'Filesystem', 'Block');
    const size = ['resources', 'requests', 'storage'];
    if (dig(spec, ...size) == null) judge.lacks(size);
  },

  PolicyRule(judge, { nonResourceURLs, apiGroups, resources }) {
    judge.require('verbs');
    if (isUnset(nonResourceURLs)) judge.require('apiGroups', 'resources');
    else if (judge.manifest.kind === 'Role') judge.fail(['nonResourceURLs'], 'can be granted only by a ClusterRole');
    else if (!isUnset(apiGroups) || !isUnset(resources))
      judge.fail(['nonResourceURLs'], 'cannot share a rule with resources', 'Write two rules.');
  },
  RoleBinding: binding,
  ClusterRoleBinding: binding,
  RoleRef(judge) {
    judge.require('kind', 'name');
    judge.choice('kind', 'Role', 'ClusterRole');
    judge.choice('apiGroup', RBAC);
  },

  CustomResourceDefinition(judge, { metadata, spec }) {
    judge.require('spec');
    const parts = [dig(spec, 'names', 'plural'), dig(spec, 'group')];
    if (parts.every(text) && fields(metadata).name !== parts.join('.'))
      judge.fail(['metadata', 'name'], `must be ${parts.join('.')}, its plural and its group`);
  },
  CustomResourceDefinitionSpec(judge, { versions }) {
    judge.require('group', 'names', 'scope', 'versions');
    judge.choice('scope', 'Namespaced', 'Cluster');
    const stored = records(versions).filter(({ storage }) => storage === true).length;
    if (!isUnset(versions) && stored !== 1) judge.fail(['versions'], `must have one with storage: true, not ${stored}`);
  },
  CustomResourceDefinitionNames: needs('kind', 'plural'),
  CustomResourceDefinitionVersion: needs('name', 'schema'),
  MutatingWebhook: webhook,
  ValidatingWebhook: webhook,
};
