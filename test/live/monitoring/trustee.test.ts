import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { monitored } from '../../components/monitoring/support';
import { find } from '../../support/stack';
import { describeLive } from '../support/programs';
import { Instance, VALUE } from '../support/trustee';
import { METRICS, usePrometheus } from './prometheus';

describeLive(['kbs', 'kbs-client'], ['openssl', 'prometheus'], 'monitoring the real Trustee', () => {
  const { start, stops } = usePrometheus();

  test("its certificate passes the monitor's check, it has every metric, and the alerts follow it", async () => {
    const instance = await new Instance({ resourcePolicy: { type: 'Permissive' } }).start();
    stops.push(() => instance.stop());
    const monitor = find(monitored({ trustee: { tenants: [{ name: 'alpha' }] } }), 'PodMonitor');
    const { name, key } = monitor.spec.podMetricsEndpoints[0].tlsConfig.ca.secret;
    const [port, ca] = [await instance.pod.port(8080), instance.issuer.get(name)[key]];
    const post = (path: string, body: object, cookie = '') =>
      new Promise<IncomingMessage>((resolve, reject) => {
        const options = { host: '127.0.0.1', port, ca, path, method: 'POST', headers: { cookie }, agent: false };
        request(options, resolve).on('error', reject).end(JSON.stringify(body));
      });
    /** A guest whose evidence is empty. */
    const failToAttest = async () => {
      const challenge = await post('/kbs/v0/auth', { version: '0.4.0', tee: 'sample', 'extra-params': {} });
      const { nonce } = JSON.parse((await challenge.toArray()).join(''));
      const pubkey = { kty: 'RSA', alg: 'RSA-OAEP-256', n: 'AQAB', e: 'AQAB' };
      const evidence = { primary_evidence: {}, additional_evidence: '' };
      const body = { 'runtime-data': { nonce, 'tee-pubkey': pubkey }, 'tee-evidence': evidence };
      (await post('/kbs/v0/attest', body, challenge.headers['set-cookie']![0]!.split(';')[0])).resume();
    };

    expect(await instance.get()).toBe(VALUE);
    await failToAttest();
    const prometheus = await start({ monitor, port, ca, namespace: 'alpha', deployment: 'trustee-deployment' });
    await prometheus.expectAll(METRICS.trustee);
    expect([await prometheus.alert('TrusteeDown'), await prometheus.alert('TrusteeAttestationErrors')]).toEqual([
      [],
      [],
    ]);
    expect(await prometheus.fires('TrusteeAttestationErrors', failToAttest)).toEqual({ namespace: 'alpha' });
  });
});
