/** The options of Authorino and Limitador that direct mode turns into flags, volumes and files. */
import { isEmptyMap } from '../../cluster/migrate/setting-fields';
import { annotation, listAt, mapAt, textAt } from '../../cluster/objects';
import { dig, type Manifest } from '../../core/manifest';
import { SERVING_CERT_ANNOTATION } from '../../core/openshift';
import type { Hint } from '../option-places';
import { parsed, Reading, someOf, textsAt } from './reading';

/** A certificate starts with these many names of its Service. */
const SERVICE_NAMES = 4;

function tlsOf(read: Reading, volume: string, service: string): object | undefined {
  const name = textAt(read.volume(volume), 'secret', 'secretName');
  if (!name) return undefined;
  const { issuerRef, dnsNames, duration, renewBefore } = mapAt(read.find('Certificate', `-${service}-tls`), 'spec');
  return {
    certSecretRef: { name },
    serviceCa: annotation(read.find('Service', `-${service}`), SERVING_CERT_ANNOTATION) ? true : undefined,
    certificate: issuerRef && {
      issuerRef,
      dnsNames: someOf(textsAt(dnsNames).slice(SERVICE_NAMES)),
      duration,
      renewBefore,
    },
  };
}

function volumesOf(read: Reading): object {
  const projected = listAt(read.pod, 'volumes').filter((each) => each.projected);
  const items = projected.map((volume) => {
    const sources = listAt(volume, 'projected', 'sources');
    const names = (kind: string) => someOf(sources.flatMap((source) => textAt(source, kind, 'name') ?? []));
    return {
      name: volume.name,
      mountPath: read.mountPathOf(volume.name),
      configMaps: names('configMap'),
      secrets: names('secret'),
      items: dig(sources[0], 'configMap', 'items') ?? dig(sources[0], 'secret', 'items'),
    };
  });
  return { items: someOf(items), defaultMode: dig(projected[0], 'projected', 'defaultMode') };
}

function authorino(read: Reading): Hint[] {
  const bundle = mapAt(read.volume('trusted-ca-bundle'), 'configMap');
  const redacted = (flag: string) => someOf(read.flags(`log-redact-${flag}`));
  const tags = read.flags('tracing-service-tag').map((tag) => tag.split(/=(.*)/s, 2));
  return [
    ['listener.tls', tlsOf(read, 'tls-cert', 'authorization')],
    ['oidcServer.tls', tlsOf(read, 'oidc-cert', 'oidc')],
    ['caBundle', { configMapRef: { name: bundle.name, key: dig(bundle, 'items', 0, 'key') } }],
    ['volumes', volumesOf(read)],
    [
      'tracing',
      {
        endpoint: read.flags('tracing-service-endpoint')[0],
        tags: Object.fromEntries(tags),
        insecure: textsAt(read.container.args).includes('--tracing-service-insecure'),
      },
    ],
    ['logRedact.addFields', redacted('add-field')],
    ['logRedact.removeFields', redacted('remove-field')],
    ['logRedact.addHeaders', redacted('add-header')],
    ['logRedact.removeHeaders', redacted('remove-header')],
  ];
}

function storagesOf(read: Reading): object[] {
  const configSecretRef = { name: read.secretOf('LIMITADOR_OPERATOR_REDIS_URL').name };
  const flags = ['flush-period', 'max-cached', 'response-timeout', 'batch-size'];
  const options = Object.fromEntries(flags.map((flag) => [flag, parsed(read.flags(flag)[0])]));
  const { storageClassName, volumeName, resources } = mapAt(read.find('PersistentVolumeClaim'), 'spec');
  const claim = { storageClassName, volumeName, resources: { requests: dig(resources, 'requests', 'storage') } };
  return configSecretRef.name
    ? [{ redis: { configSecretRef } }, { 'redis-cached': { configSecretRef, options } }]
    : [{ disk: { optimize: read.flags('optimize')[0], persistentVolumeClaim: claim } }];
}

function limitador(read: Reading): Hint[] {
  const [file = ''] = Object.values(mapAt(read.find('ConfigMap'), 'data'));
  const lines = String(file).split('\n');
  return [
    // The resource's own spellings of other options. Only this one can say that there are no limits.
    ['pdb'],
    [
      'resourceRequirements',
      read.container.resources === undefined || isEmptyMap(read.container.resources) ? {} : undefined,
    ],
    ['storage', ...storagesOf(read)],
    ['limits', someOf(lines.flatMap((line) => (line.startsWith('- ') ? [parsed(line.slice(2))] : [])))],
    ['tracing', { endpoint: read.flags('tracing-endpoint')[0] }],
    ['metricLabelsDefault', read.flags('metric-labels-default')[0]],
    [
      'verbosity',
      textsAt(read.container.args)
        .find((arg) => /^-v+$/.test(arg))
        ?.slice(1).length,
    ],
  ];
}

const BY_COMPONENT: Readonly<Record<string, (read: Reading) => Hint[]>> = { authorino, limitador };

export const serverHints = (component: string, objects: readonly Manifest[]): Hint[] =>
  BY_COMPONENT[component]?.(new Reading(objects)) ?? [];
