/** The rules that keep a tenant in its own namespace, and its people away from its keys. */
import * as v from '../../values';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { HTTPS_KEY, HTTPS_ROOT, OPERATOR_KEYS, TOKEN_KEY, TOKEN_ROOT } from './names';
import { suitsOperator } from './operated';
import { shown, type Tenant } from './tenant';

export const SYSTEM_NAMESPACE = '^(default|kube-.*|openshift|openshift-.*|cert-manager)$';

type Reference = { readonly name: string; readonly namespace?: string };

const REFERENCES = [
  ['https', 'secretRef', 'Secret'],
  ['https', 'keySecretRef', 'Secret'],
  ['https', 'certSecretRef', 'Secret'],
  ['https', 'issuerRef', 'Issuer'],
  ['tokenSigner', 'secretRef', 'Secret'],
  ['tokenSigner', 'issuerRef', 'Issuer'],
  ['admin', 'publicKeySecretRef', 'Secret'],
  ['sessionStore', 'urlSecretRef', 'Secret'],
  ['intelTrustAuthority', 'apiKeySecretRef', 'Secret'],
  ['resourcePolicy', 'configMapRef', 'ConfigMap'],
  ['attestationPolicy', 'configMapRef', 'ConfigMap'],
] as const;

/** A rule about each item of a list. A plain rendering names the item, and a chart only the list. */
export function refuseEach<T>(
  { options }: Tenant,
  key: string,
  items: v.Opt<readonly T[]>,
  rule: (item: v.Val<T>) => [broken: v.Val<boolean>, message: string],
  remedy: string,
): void {
  if (items instanceof v.Expr) {
    let message = '';
    const broken = v.each(items, (item: v.Val<T>) => {
      const result = rule(item);
      message = result[1];
      return result[0];
    });
    options.refuse(v.includes(broken, true), key, `has an entry that ${message}`, remedy);
    return;
  }
  for (const [index, item] of (items ?? []).entries()) {
    const [broken, message] = rule(item);
    options.refuse(broken, `${key}[${index}]`, message, remedy);
  }
}

function checkName(tenant: Tenant): void {
  const { options, stack, name, direct, operatorNamespace } = tenant;
  const remedy = 'Give the tenant a namespace of its own.';
  const subject = shown(v.text`is ${name}, which`, 'names what');
  const stacks = [stack.fixed('namespace') ?? DEFAULT_NAMESPACE, stack.fixed('resourceNamespace')];
  options.refuse(v.matches(name, SYSTEM_NAMESPACE), 'name', `${subject} is a system namespace`, remedy);
  options.refuse(v.includes(stacks, name), 'name', `${subject} is the stack's own namespace`, remedy);
  const intrudes = v.and(direct, v.eq(name, operatorNamespace));
  options.refuse(
    intrudes,
    'name',
    `${subject} is trustee-operator's namespace, where the operator replaces and deletes trustee-deployment`,
    `Choose another name${!v.isNever(intrudes) && suitsOperator(tenant) ? ', or use mode: operator' : ''}.`,
  );
}

function checkReferences(tenant: Tenant, referenced: v.Opt<Reference>[]): void {
  const { options, name } = tenant;
  const remedy = "Put a copy in the tenant's namespace, and refer to that.";
  const foreign = (kind: string, ref: v.Opt<Reference>): [v.Val<boolean>, string] => {
    const namespace = v.get(ref, 'namespace');
    const target = shown(
      v.text`${kind} ${v.get(ref, 'name')} in namespace ${namespace}`,
      `another namespace's ${kind}`,
    );
    const message = `refers to ${target}, but ${shown(v.text`tenant ${name}`, 'a tenant')} may use only its own namespace`;
    return [v.not(v.eq(v.orElse(namespace, name), name)), message];
  };
  for (const [index, [section, key, kind]] of REFERENCES.entries()) {
    if (referenced[index] === undefined) continue;
    const [broken, message] = foreign(kind, referenced[index]);
    options.refuse(broken, `${section}.${key}`, message, remedy);
  }
  const { configMap } = tenant.referenceValues;
  if (configMap !== undefined) {
    const ref = v.get(options.value('referenceValues'), 'configMapRef') as v.Opt<Reference>;
    const [broken, message] = foreign('ConfigMap', ref);
    options.refuse(v.and(v.isSet(configMap), broken), 'referenceValues.configMapRef', message, remedy);
  }
  refuseEach(tenant, 'secrets', options.value('secrets'), (ref) => foreign('Secret', ref), remedy);
  refuseEach(tenant, 'snp.vceks', options.section('snp').value('vceks'), (ref) => foreign('Secret', ref), remedy);
}

/** A root's key stays out of every pod, and no other setting may send a key to a log or to another service. */
function checkKeyReuse({ options, https, signer }: Tenant, referenced: v.Opt<Reference>[]): void {
  for (const [index, [section, key, kind]] of REFERENCES.entries()) {
    if (kind !== 'Secret' || referenced[index] === undefined) continue;
    const name = v.get(referenced[index], 'name');
    const roots = [v.when(https.ownIssuer, HTTPS_ROOT), v.when(signer.ownIssuer, TOKEN_ROOT)];
    const pairs =
      section === 'https' || section === 'tokenSigner'
        ? []
        : [v.when(https.used, https.secret), v.when(signer.used, signer.secret)];
    options.refuse(
      v.and(v.isSet(name), v.includes([...roots, ...pairs], name)),
      `${section}.${key}`,
      `names ${shown(name, 'a Secret')}, which holds a private key that has another use`,
      'Give it a Secret of its own.',
    );
  }
}

function checkKeys(tenant: Tenant, referenced: v.Opt<Reference>[]): void {
  const { options, stack, https, signer } = tenant;
  const [server, token] = [options.section('https'), options.section('tokenSigner')];
  const [serverIssuer, tokenIssuer] = [server.value('issuerRef'), token.value('issuerRef')];
  const shared = (ref: typeof tokenIssuer): v.Val<boolean> => v.eq(v.get(ref, 'kind'), 'ClusterIssuer');
  token.refuse(
    shared(tokenIssuer),
    'issuerRef.kind',
    'is ClusterIssuer, and any namespace could get a certificate from that and sign tokens for this tenant',
    "Use an Issuer in the tenant's namespace, or remove issuerRef.",
  );
  const oneIssuer = v.eq(
    v.orElse(v.get(serverIssuer, 'name'), HTTPS_ROOT),
    v.orElse(v.get(tokenIssuer, 'name'), TOKEN_ROOT),
  );
  const oneSource = v.or(
    v.eq(https.secret, signer.secret),
    v.and(https.issued, signer.issued, oneIssuer, v.not(shared(serverIssuer))),
  );
  options.refuse(
    v.and(https.used, signer.used, oneSource),
    'tokenSigner',
    'shares its Secret or Issuer with https, so the HTTPS key could sign tokens',
    'Give each its own.',
  );

  checkKeyReuse(tenant, referenced);

  const secrets = options.value('secrets');
  if (secrets === undefined) return;
  const credentials = REFERENCES.map(([, , kind], index) =>
    v.when(kind === 'Secret', v.get(referenced[index], 'name')),
  );
  const guarded = v.concat<string>(
    [HTTPS_KEY, HTTPS_ROOT, TOKEN_KEY, TOKEN_ROOT, ...OPERATOR_KEYS, ...credentials],
    v.each(options.value('env'), (variable) => v.get(v.get(v.get(variable, 'valueFrom'), 'secretKeyRef'), 'name')),
    v.each(options.section('snp').value('vceks'), (vcek) => v.get(vcek, 'name')),
    stack.value('imagePullSecrets'),
  );
  refuseEach(
    tenant,
    'secrets',
    secrets,
    (secret) => [
      v.includes(guarded, v.get(secret, 'name')),
      `names ${shown(v.get(secret, 'name'), 'a Secret')}, which the instance itself relies on, ` +
        'and would hand it to clients and to the tenant',
    ],
    'Keep what you broker in Secrets of its own.',
  );
}

export function checkIsolation(tenant: Tenant): void {
  const referenced = REFERENCES.map(([section, key]) => tenant.options.section(section).value(key as never));
  checkName(tenant);
  checkReferences(tenant, referenced);
  checkKeys(tenant, referenced);
}
