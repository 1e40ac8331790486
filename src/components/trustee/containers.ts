import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { chosenImage } from '../base/images';
import { RESTRICTED_CONTAINER, variable } from '../base/workload';
import { trusteeImage } from './images';
import { AS_ADDRESS, CONFIG_DIR, KBS_PORT, KEYS_DIR, RVPS_ADDRESS } from './names';
import type { Sizes } from './resources';
import { LINK_SECRETS, linksSecrets, wholeMounts } from './secrets';
import { assembly, listening, startup } from './startup';
import type { Tenant } from './tenant';
import type { Role, Volume } from './volumes';

const SECURITY = { ...RESTRICTED_CONTAINER, readOnlyRootFilesystem: true };
const PORTS = [{ name: 'kbs-port', containerPort: KBS_PORT }];

const bash = (script: string): object => ({ exec: { command: ['/bin/bash', '-c', script] } });
const readiness = (check: object): object => ({ ...check, periodSeconds: 5, timeoutSeconds: 5 });

function proxyVariables({ options }: Tenant): v.Opt<object>[] {
  const proxy = options.section('proxy');
  const [http, https] = [proxy.value('httpProxy'), proxy.value('httpsProxy')];
  const direct = v.join(v.concat<string>(['localhost', '127.0.0.1'], proxy.value('noProxy')), ',');
  const none = v.when(v.or(v.isSet(http), v.isSet(https)), direct);
  if (none === undefined) return [];
  const values = Object.entries({ HTTP_PROXY: http, HTTPS_PROXY: https, NO_PROXY: none });
  return values.flatMap(([name, value]) => [variable(name, value), variable(name.toLowerCase(), value)]);
}

function environment(tenant: Tenant): (own: v.Opt<object>[]) => v.Opt<object[]> {
  const { options, postgres, redis } = tenant;
  const level = options.value('logLevel');
  // At info, the Postgres client logs its URL with the password, and the tenant can read the log.
  const quiet = v.text`${v.orElse(level, 'info')},key_value_storage::postgres=warn`;
  // At debug, the key broker's main program logs its configuration, with Redis's URL. Its modules do not.
  const dumps = v.and(redis, v.eq(level, 'debug'));
  const filter = v.when(postgres, quiet, v.when(dumps, 'debug,kbs=info,kbs::=debug', level));
  const shared = [v.when(v.isSet(filter), { name: 'RUST_LOG', value: filter }), ...proxyVariables(tenant)];
  return (own) => v.unlessEmpty(v.override([...shared, ...own], options.value('env')));
}

/** The images that the pod runs, the key broker's first. */
export function imagesOf({
  options,
  stack,
  direct,
  microservices,
  trustAuthority,
}: Tenant): Record<Role, v.Opt<string>> {
  const own = (role: Parameters<typeof trusteeImage>[1]): v.Val<string> =>
    v.named(`trustee.images.${role}`, trusteeImage(stack, role));
  const chosen = (section: Settings<{ readonly image?: string }>, usual: v.Val<string>): v.Val<string> =>
    options.whileOn(direct, () => chosenImage(stack, section, 'image', usual));
  const side = (section: 'attestationService' | 'rvps', role: 'as' | 'rvps'): v.Opt<string> =>
    microservices === false
      ? undefined
      : v.when(
          microservices,
          options.whileOn(microservices, () => chosen(options.section(section), own(role))),
        );
  const special = (when: v.Val<boolean>, role: 'trustAuthority' | 'kbs', otherwise: v.Val<string>): v.Val<string> =>
    when === false ? otherwise : v.when(when, own(role), otherwise);
  const kbs = special(trustAuthority, 'trustAuthority', special(microservices, 'kbs', own('allInOne')));
  return {
    kbs: chosen(options, kbs),
    as: side('attestationService', 'as'),
    rvps: side('rvps', 'rvps'),
  };
}

export function containersOf(tenant: Tenant, volumes: readonly Volume[], sizes: Sizes): v.Opt<object>[] {
  const { options, stack, microservices, builtIn } = tenant;
  const [images, env] = [imagesOf(tenant), environment(tenant)];
  const restarts = v.orElse(options.section('certificates').value('restartOnRenewal'), true);
  const mounted = (container: Role, { role = container, when }: Volume): v.Val<boolean> =>
    role === container ? when : container === 'kbs' && v.and(when, builtIn);
  const watched = (container: Role): v.Val<boolean> => {
    const keys = volumes.filter(
      ({ mountPath }) => typeof mountPath === 'string' && mountPath.startsWith(`${KEYS_DIR}/`),
    );
    return v.named(
      `trustee.${container}.watched`,
      v.and(restarts, v.or(...keys.map((key) => mounted(container, key)))),
    );
  };
  const mounts = (container: Role): v.Opt<object>[] =>
    volumes.map((volume) => {
      const { name, mountPath, subPath } = volume;
      return v.when(mounted(container, volume), { name, mountPath, subPath });
    });
  const container = (name: Role, variables: v.Opt<object>[], own: object): object => ({
    name,
    image: images[name],
    imagePullPolicy: stack.value('imagePullPolicy'),
    env: env(variables),
    resources: sizes[name].field,
    securityContext: SECURITY,
    volumeMounts: name === 'kbs' ? v.concat<object>(mounts(name), wholeMounts(tenant)) : mounts(name),
    ...own,
  });

  const offlineSe = v.when(options.section('ibmSE').value('offline'), {
    name: 'CERTS_OFFLINE_VERIFICATION',
    value: 'true',
  });
  const url = options.section('sessionStore').value('urlSecretRef');
  const secretKeyRef = { name: v.get(url, 'name'), key: v.get(url, 'key') };
  const database = v.when(tenant.postgres, { name: 'POSTGRES_URL', valueFrom: { secretKeyRef } });
  const healthz = { httpGet: { path: '/healthz', port: KBS_PORT, scheme: v.when(tenant.https.used, 'HTTPS', 'HTTP') } };
  const { prepare, file } = assembly(tenant);
  const kbs = container('kbs', [database, v.when(builtIn, offlineSe)], {
    ...startup('kbs', '/usr/local/bin/kbs', ['--config-file', file], {
      watched: watched('kbs'),
      prepare: v.unlessEmpty(v.text`${v.when(linksSecrets(tenant), LINK_SECRETS)}${prepare}`),
      alive: healthz,
    }),
    ports: PORTS,
    readinessProbe: readiness(healthz),
  });
  if (microservices === false) return [kbs];

  const [rvpsUp, asUp] = [listening(RVPS_ADDRESS), listening(AS_ADDRESS)];
  const rvpsArgs = ['--config', `${CONFIG_DIR}/rvps-config.json`, '--address', RVPS_ADDRESS];
  const rvps = container('rvps', [], {
    ...startup('rvps', '/usr/local/bin/rvps', rvpsArgs, { watched: false, alive: bash(rvpsUp) }),
    readinessProbe: readiness(bash(rvpsUp)),
    // The attestation service exits if this one is not up, and the kubelet starts it only after this hook.
    lifecycle: { postStart: bash(`for _ in {1..30}; do ${rvpsUp} && break; sleep 1; done`) },
  });
  const asArgs = ['--socket', AS_ADDRESS, '--config-file', `${CONFIG_DIR}/as-config.json`];
  const as = container('as', [offlineSe], {
    ...startup('as', '/usr/local/bin/grpc-as', asArgs, { watched: watched('as'), alive: bash(asUp) }),
    readinessProbe: readiness(bash(asUp)),
  });
  return [kbs, v.when(microservices, rvps), v.when(microservices, as)];
}
