import { type Fields, fields, items, records } from './fields';
import { eachContainer } from './workloads';

const words = (list: string): ReadonlySet<unknown> => new Set(list.split(' '));

const BASELINE_CAPABILITIES = words(
  'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT',
);
const RESTRICTED_CAPABILITIES = words('NET_BIND_SERVICE');
const RESTRICTED_VOLUMES = words(
  'name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret',
);
const SELINUX_TYPES = words('container_t container_init_t container_kvm_t container_engine_t');
const SAFE_SYSCTL =
  /^(kernel\.shm_rmid_forced|net\.ipv4\.(ip_local_(port_range|reserved_ports)|ip_unprivileged_port_start|ping_group_range|tcp_(syncookies|keepalive_(time|intvl|probes)|fin_timeout|[rw]mem)))$/;

/** What a pod and a container may not set alike. */
function contextBreaches(context: Fields, restricted: boolean, add: (breach: string) => void): void {
  const { type, user, role } = fields(context.seLinuxOptions);
  if ((type && !SELINUX_TYPES.has(type)) || user || role) add('sets seLinuxOptions');
  if (fields(context.seccompProfile).type === 'Unconfined') add('has an Unconfined seccompProfile');
  if (fields(context.appArmorProfile).type === 'Unconfined') add('has an Unconfined appArmorProfile');
  if (fields(context.windowsOptions).hostProcess === true) add('is a host process');
  if (restricted && context.runAsUser === 0) add('has runAsUser: 0');
  if (restricted && context.runAsNonRoot === false) add('has runAsNonRoot: false');
}

/** How a pod template falls short of a Pod Security level. Empty when it meets it. */
export function podSecurityBreaches(template: Fields, level: 'baseline' | 'restricted'): string[] {
  const breaches: string[] = [];
  const [spec, restricted] = [fields(template.spec), level === 'restricted'];
  const podContext = fields(spec.securityContext);
  const ofPod = (breach: string): void => void breaches.push(`the pod ${breach}`);

  contextBreaches(podContext, restricted, ofPod);
  for (const key of ['hostNetwork', 'hostPID', 'hostIPC']) if (spec[key] === true) ofPod(`has ${key}`);
  for (const { name } of records(podContext.sysctls))
    if (!SAFE_SYSCTL.test(String(name))) ofPod(`sets ${String(name)}`);
  for (const volume of records(spec.volumes)) {
    for (const type in volume) {
      if (volume[type] && (restricted ? !RESTRICTED_VOLUMES.has(type) : type === 'hostPath'))
        ofPod(`has a ${type} volume`);
    }
  }
  const annotations = fields(fields(template.metadata).annotations);
  for (const key in annotations) {
    if (key.startsWith('container.apparmor.security.') && annotations[key] === 'unconfined')
      ofPod('turns AppArmor off');
  }

  eachContainer(spec, (container) => {
    const own: string[] = [];
    const context = fields(container.securityContext);
    const capabilities = fields(context.capabilities);
    contextBreaches(context, restricted, (breach) => own.push(breach));
    if (context.privileged === true) own.push('is privileged');
    if (context.procMount === 'Unmasked') own.push('has an Unmasked procMount');
    if (records(container.ports).some((port) => port.hostPort)) own.push('has a hostPort');
    for (const added of items(capabilities.add)) {
      if (!(restricted ? RESTRICTED_CAPABILITIES : BASELINE_CAPABILITIES).has(added)) own.push(`adds ${String(added)}`);
    }
    const lacks: string[] = [];
    if (restricted && (context.runAsNonRoot ?? podContext.runAsNonRoot) == null) lacks.push('runAsNonRoot: true');
    if (restricted && fields(spec.os).name !== 'windows') {
      if (context.allowPrivilegeEscalation !== false) lacks.push('allowPrivilegeEscalation: false');
      if (!items(capabilities.drop).includes('ALL')) lacks.push('capabilities.drop: [ALL]');
      if (!fields(context.seccompProfile ?? podContext.seccompProfile).type)
        lacks.push('seccompProfile.type: RuntimeDefault');
    }
    if (lacks.length > 0) own.push(`lacks ${lacks.join(', ')}`);
    if (own.length > 0) breaches.push(`container ${String(container.name)} ${own.join(' and ')}`);
  });
  return breaches;
}
