/** Certificate authorities that Authorino trusts besides the system's. Go reads every file in /etc/ssl/certs. */
import type { AuthorinoOptions } from '../../../imports/options';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import type { Instance } from './instance';

type Options = Settings<AuthorinoOptions>;

const NAME = 'trusted-ca-bundle';
const CERTS = '/etc/ssl/certs';
/** The image's folder of certificates has a link to this file, whose own content is in a form that Go skips. */
const LINKED = { folder: '/etc/pki/ca-trust/extracted/openssl', file: 'ca-bundle.trust.crt' };

function bundleOf(options: Options) {
  const bundle = options.section('caBundle').section('configMapRef');
  const [configMap, key] = [bundle.value('name'), bundle.value('key')];
  const used = v.isSet(configMap);
  const taken = v.each(v.get(options.value('volumes'), 'items'), (item) =>
    v.or(v.eq(v.get(item, 'name'), NAME), v.includes([CERTS, LINKED.folder], v.get(item, 'mountPath'))),
  );
  options.refuse(
    v.and(used, v.includes(taken, true)),
    'caBundle',
    `needs the volume name ${NAME} and the folders of trusted certificates, and a volume under volumes.items takes one of those`,
    'Put all certificates in the bundle and remove that volume, or remove caBundle.',
  );
  return { used, configMap, key };
}

/** The bundle as a volume and a mount of a pod that we run ourselves. */
export function caBundleMount(options: Options): { volume: v.Opt<object>; mount: v.Opt<object> } {
  const { used, configMap, key } = bundleOf(options);
  return {
    volume: v.when(used, { name: NAME, configMap: { name: configMap, items: [{ key, path: 'ca.crt' }] } }),
    mount: v.when(used, { name: NAME, mountPath: `${CERTS}/${NAME}.crt`, subPath: 'ca.crt', readOnly: true }),
  };
}

/**
 * The resource's `volumes`, with the bundle. The operator sets no variable and mounts only whole folders. It mounts a
 * server's certificate inside /etc/ssl/certs, which it cannot do once that is a read-only volume.
 */
export function volumesWithCaBundle(options: Options, { listenerTls, oidcTls }: Instance): unknown {
  const { used, configMap, key } = bundleOf(options);
  const given = options.value('volumes');
  const tls = v.or(listenerTls.enabled, oidcTls.enabled);
  const volume = {
    name: NAME,
    mountPath: v.when(tls, LINKED.folder, CERTS),
    configMaps: [configMap],
    items: [{ key, path: v.when(tls, LINKED.file, `${NAME}.crt`) }],
  };
  const items = v.concat<object>(v.get(given, 'items'), [volume]);
  return v.orElse(
    v.when(used, { defaultMode: v.get(given, 'defaultMode'), items }) as v.Opt<object>,
    v.unlessEmpty(given),
  );
}
