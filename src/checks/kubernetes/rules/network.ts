import { items, records } from '../../lib/fields';
import { hasFormat } from '../../schema/formats';
import { isUnset, needs, type Validator } from './judge';
import { LABEL, PORT_NAME, PROTOCOLS } from './shapes';

const serviceSpec: Validator = (judge, spec) => {
  const type = spec.type || 'ClusterIP';
  const headless = (spec.clusterIP || items(spec.clusterIPs)[0]) === 'None';
  judge.choice('type', 'ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName');
  judge.choice('sessionAffinity', 'ClientIP', 'None');
  if (type === 'ExternalName') judge.require('externalName');
  else if (!headless) judge.require('ports');
  judge.unique('name', 'ports');

  const seen = new Set<string>();
  records(spec.ports).forEach(({ name, port, protocol, nodePort }, index, all) => {
    if (all.length > 1 && isUnset(name))
      judge.lacks(['ports', index, 'name'], 'is required when there are several ports');
    if (nodePort && type === 'ClusterIP')
      judge.lacks(
        ['ports', index, 'nodePort'],
        'needs a Service of type NodePort or LoadBalancer',
        'Set type, or remove it.',
      );
    const address = `${String(port)}/${String(protocol || 'TCP')}`;
    if (port && seen.has(address))
      judge.fail(['ports', index, 'port'], `${address} is used twice`, 'Change or remove one.');
    seen.add(address);
  });
};

/** The rules of Services, Ingresses and network policies, by struct. */
export const NETWORK_RULES: Readonly<Record<string, Validator>> = {
  Service: needs('spec'),
  ServiceSpec: serviceSpec,
  ServicePort(judge) {
    judge.require('port');
    judge.range('port', 1, 65535);
    judge.range('targetPort', 0, 65535);
    judge.shape('targetPort', PORT_NAME);
    judge.shape('name', LABEL);
    judge.choice('protocol', ...PROTOCOLS);
  },

  Ingress: needs('spec'),
  IngressSpec(judge, { defaultBackend }) {
    if (defaultBackend == null) judge.require('rules');
  },
  HTTPIngressRuleValue: needs('paths'),
  HTTPIngressPath(judge, { pathType }) {
    judge.require('pathType', 'backend');
    judge.choice('pathType', 'Exact', 'Prefix', 'ImplementationSpecific');
    judge.shape('path', ['a path that starts with /', (path) => path.startsWith('/')]);
    if (pathType === 'Exact' || pathType === 'Prefix') judge.require('path');
  },
  IngressBackend: (judge) => judge.exactlyOne(['service', 'resource']),
  IngressServiceBackend: needs('name', 'port'),

  NetworkPolicySpec: (judge) => judge.choice('policyTypes', 'Ingress', 'Egress'),
  NetworkPolicyPort(judge) {
    judge.choice('protocol', ...PROTOCOLS);
    judge.range('port', 1, 65535);
    judge.shape('port', PORT_NAME);
  },
  NetworkPolicyPeer(judge, { podSelector }) {
    judge.exactlyOne([podSelector == null ? 'namespaceSelector' : 'podSelector', 'ipBlock']);
  },
  IPBlock(judge) {
    judge.require('cidr');
    judge.shape('cidr', ['a range such as 10.0.0.0/8', (cidr) => hasFormat(cidr, 'cidr')]);
  },
};
