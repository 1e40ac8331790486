import { checkPlan } from '../../src';
import { isKept } from '../../src/core/keep';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';
import { alone, containerOf, direct, namesOf, podOf } from './support';

const ANNOTATION = 'service.beta.openshift.io/serving-cert-secret-name';
const SERVICE = 'authorino-authorino-authorization';
const listener = { tls: { serviceCa: true } };
const configMapRef = { name: 'openshift-service-ca.crt', key: 'service-ca.crt' };
const caBundle = { configMapRef };
const operated = (options: object) => manifestsOf(alone('authorino', 'operator', options));

describe('a certificate from service-ca', () => {
  test('under the operator, the Service that it would make comes first, and is kept', () => {
    const manifests = operated({ listener });
    const [service, resource] = [find(manifests, 'Service', SERVICE), find(manifests, 'Authorino')];
    expect(resource.spec.listener.tls).toEqual({ enabled: true, certSecretRef: { name: `${SERVICE}-tls` } });
    expect(service.metadata.annotations[ANNOTATION]).toBe(`${SERVICE}-tls`);
    expect(service.spec.selector).toEqual({ 'authorino-resource': 'authorino', 'control-plane': 'controller-manager' });
    expect(service.spec.ports.map(({ name, port }: any) => `${name} ${port}`)).toEqual(['grpc 50051', 'http 5001']);
    expect(manifests.indexOf(service)).toBeLessThan(manifests.indexOf(resource));
    expect(isKept(service)).toBe(true);
    expect(namesOf(operated({}), 'Service')).not.toContain(SERVICE);
    expect(checkPlan(planOf({ openshift: true, authorino: { listener, caBundle } }))).toEqual([]);
  });

  test('in direct mode, the pod mounts the Secret that the Service names', () => {
    const manifests = direct('authorino', {
      oidcServer: { tls: { serviceCa: true, certSecretRef: { name: 'mine' } } },
    });
    expect(find(manifests, 'Service', 'authorino-authorino-oidc').metadata.annotations).toEqual({
      [ANNOTATION]: 'mine',
    });
    expect(find(manifests, 'Service', SERVICE).metadata.annotations).toBeUndefined();
    expect(podOf(find(manifests, 'Deployment')).volumes).toEqual([
      { name: 'oidc-cert', secret: { secretName: 'mine' } },
    ]);
  });
});

describe('a CA bundle', () => {
  test("under the operator, it joins the user's volumes, and never covers the server's certificate", () => {
    const volumes = { defaultMode: 288, items: [{ name: 'a', mountPath: '/a', secrets: ['a'] }] };
    const of = (options: object) => find(operated({ caBundle, ...options }), 'Authorino').spec.volumes;
    expect(of({ volumes })).toMatchObject({
      defaultMode: 288,
      items: [
        volumes.items[0],
        { mountPath: '/etc/ssl/certs', configMaps: [configMapRef.name], items: [{ key: configMapRef.key }] },
      ],
    });
    expect(of({ listener }).items).toMatchObject([
      { mountPath: '/etc/pki/ca-trust/extracted/openssl', items: [{ path: 'ca-bundle.trust.crt' }] },
    ]);
  });

  test("in direct mode, it is one file beside the system's", () => {
    const deployment = find(direct('authorino', { caBundle }), 'Deployment');
    const [{ name, configMap }] = podOf(deployment).volumes;
    expect(configMap).toMatchObject({ name: configMapRef.name, items: [{ key: configMapRef.key }] });
    expect(containerOf(deployment).volumeMounts).toEqual([
      { name, mountPath: '/etc/ssl/certs/trusted-ca-bundle.crt', subPath: configMap.items[0].path, readOnly: true },
    ]);
  });
});

test.each([
  ['listener.tls.serviceCa', { listener: { tls: { serviceCa: true, certificate: { issuerRef: { name: 'a' } } } } }],
  ['oidcServer.tls.serviceCa', { oidcServer: { port: 0, ...listener } }],
  ['caBundle', { caBundle, volumes: { items: [{ name: 'a', mountPath: '/etc/ssl/certs', secrets: ['a'] }] } }],
])('%s is refused where it cannot work', (field, authorino) =>
  expect(errorsOf({ authorino })).toMatchObject([{ field: `authorino.${field}` }]),
);
