/** How the brokered Secrets become the files of the key broker's store. */
import type { BrokeredSecret } from '../../../imports/options';
import * as v from '../../values';
import { refuseEach } from './isolation';
import { STORAGE_DIR } from './names';
import { repeats, type Tenant } from './tenant';

type Secret = v.Val<BrokeredSecret>;

export const REPOSITORY_DIR = `${STORAGE_DIR}/repository`;
/** Where the Secrets are mounted when the store holds links to them. */
export const LISTED_DIR = '/etc/brokered/listed';
const WHOLE_DIR = '/etc/brokered/whole';

const isWhole = (secret: Secret): v.Val<boolean> => v.not(v.isSet(v.get(secret, 'keys')));
const isOptional = (secret: Secret): v.Val<boolean> => v.orElse(v.get(secret, 'optional'), true);
const volumeName = (secret: Secret): v.Val<string> => v.text`all-${v.replace(v.get(secret, 'name'), '.', '--')}`;

/** The first two parts of its resources' paths. */
const prefixOf = (secret: Secret, separator: string): v.Val<string> =>
  v.text`${v.orElse(v.get(secret, 'repository'), 'default')}${separator}${v.orElse(v.get(secret, 'type'), v.get(secret, 'name'))}`;

/** The file of a resource in the LocalFs store, which spells a slash as these four characters. */
const resourceFile = (secret: Secret, key: v.Val<string>): v.Val<string> =>
  v.text`${prefixOf(secret, '\\x2F')}\\x2F${key}`;

const eachWhole = <T>({ options }: Tenant, body: (secret: Secret) => T) =>
  v.each(options.value('secrets'), (secret) => v.when(isWhole(secret), body(secret)));

/** Whether a Secret's keys are not listed. The kubelet can give a file another name only if its key is. */
export const linksSecrets = (tenant: Tenant): v.Val<boolean> =>
  tenant.options.value('secrets') !== undefined &&
  v.named(
    'trustee.linksSecrets',
    v.includes(
      v.each(tenant.options.value('secrets'), (secret) => isWhole(secret)),
      true,
    ),
  );

/** The sources of the one volume that holds every listed key. */
export const listedSources = ({ options }: Tenant): v.Val<object[]> =>
  v.each(options.value('secrets'), (secret) =>
    v.when(v.not(isWhole(secret)), {
      secret: {
        name: v.get(secret, 'name'),
        optional: isOptional(secret),
        items: v.each(v.get(secret, 'keys'), (key: v.Val<string>) => ({ key, path: resourceFile(secret, key) })),
      },
    }),
  );

export const wholeVolumes = (tenant: Tenant): v.Val<object[]> =>
  eachWhole(tenant, (secret) => ({
    name: volumeName(secret),
    secret: { secretName: v.get(secret, 'name'), optional: isOptional(secret) },
  }));

export const wholeMounts = (tenant: Tenant): v.Val<object[]> =>
  eachWhole(tenant, (secret) => ({
    name: volumeName(secret),
    mountPath: v.text`${WHOLE_DIR}/${prefixOf(secret, '/')}`,
  }));

/**
 * Links each mounted key into the store, at start and then for as long as the program runs, since keys come and go.
 * A link follows a new value by itself, and one that dangles is a resource that is not found. `${$}` is the
 * program's process id, spelled so that Kubernetes leaves it alone.
 */
export const LINK_SECRETS = `put() { [ ! -e "$1" ] || [ -L "${REPOSITORY_DIR}/$2" ] || ln -sf "$1" "${REPOSITORY_DIR}/$2" || true; }
link_all() {
  for file in ${LISTED_DIR}/*; do put "$file" "\${file##*/}"; done
  for file in ${WHOLE_DIR}/*/*/*; do
    resource=\${file#${WHOLE_DIR}/}; rest=\${resource#*/}
    put "$file" "\${resource%%/*}\\\\x2F\${rest%/*}\\\\x2F\${rest#*/}"
  done
}
mkdir -p ${REPOSITORY_DIR}
link_all
while sleep 2 && kill -0 \${$} 2>/dev/null; do link_all; done >/dev/null &
`;

export function checkSecrets(tenant: Tenant): void {
  const { options } = tenant;
  const secrets = options.value('secrets');
  if (secrets === undefined) return;
  const filesOf = (secret: Secret): v.Val<string[]> =>
    v.each(v.get(secret, 'keys'), (key: v.Val<string>) => resourceFile(secret, key));
  const listedPrefixes = v.unique(v.each(secrets, (secret) => v.when(v.not(isWhole(secret)), prefixOf(secret, '/'))));
  const wholePrefixes = eachWhole(tenant, (secret) => prefixOf(secret, '/'));
  options.refuse(
    v.or(
      repeats(v.flatten<string>(v.each(secrets, filesOf))),
      v.and(linksSecrets(tenant), repeats(v.concat(listedPrefixes, wholePrefixes))),
    ),
    'secrets',
    'gives two resources the same path',
    'List each key once, or set repository or type to tell them apart.',
  );
  options.refuse(
    repeats(eachWhole(tenant, volumeName)),
    'secrets',
    'has one Secret twice with no keys, or two whose names differ only by a dot in place of two dashes',
    'List the keys of one of them.',
  );
  refuseEach(
    tenant,
    'secrets',
    secrets,
    (secret) => [
      v.matches(v.when(isWhole(secret), resourceFile(secret, 'k'), v.join(filesOf(secret), ' ')), '[^ ]{256}'),
      'has a resource path of over 249 characters',
    ],
    'Shorten its repository, type or key: the path becomes a file name.',
  );
  refuseEach(
    tenant,
    'secrets',
    secrets,
    (secret) => [
      v.and(isWhole(secret), v.matches(volumeName(secret), '.{64}')),
      'has no keys and a name of over 59 characters, which is too long for a volume',
    ],
    'List its keys, or give the Secret a shorter name. A dot counts twice.',
  );
}
