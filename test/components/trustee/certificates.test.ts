import fc from 'fast-check';
import { describeWith } from '../../support/needs';
import { find } from '../../support/stack';
import { hoursOf, Issuer, openssl } from './issuer';
import { podOf, tenant } from './support';

test('no certificate can outlive its root, whatever the lifetimes', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3650 }), fc.nat(20_000), (days, more) => {
      const objects = tenant({ certificates: { days, rootDays: 3 * days + more } });
      for (const name of ['trustee-https', 'trustee-token-signer']) {
        const leaf = find(objects, 'Certificate', name).spec;
        const root = find(objects, 'Certificate', leaf.issuerRef.name).spec;
        expect(hoursOf(leaf.duration)).toBe(days * 24);
        expect(hoursOf(leaf.renewBefore)).toBeLessThan(days * 24);
        // A root always has at least this long to live.
        expect(hoursOf(root.renewBefore)).toBeGreaterThanOrEqual(days * 24);
      }
    }),
    { seed: 4, numRuns: 30 },
  );
});

test("no pod mounts a root's key, or any file by subPath, which would never be refreshed", () => {
  expect(JSON.stringify(podOf(tenant()))).not.toMatch(/"trustee-(https|token)-root"|subPath/);
});

describeWith(['openssl'], 'the certificates of a tenant', () => {
  const verifies = (leaf: string, root: string) => {
    try {
      return openssl(['verify', '-no-CApath', '-no-CAstore', '-CAfile', 'root', 'leaf'], { root, leaf }).includes('OK');
    } catch {
      return false;
    }
  };

  test.each([
    ['trustee-token-signer', 'trustee-token-root'],
    ['trustee-https', 'trustee-https-root'],
  ])('old and renewed %s each verify under the old and the renewed root', (name, root) => {
    const issuer = new Issuer(tenant());
    const before = issuer.get(name);
    issuer.renew(root);
    const after = issuer.renew(name);
    expect(after['ca.crt']).not.toBe(before['ca.crt']);
    expect(after['tls.key']).not.toBe(before['tls.key']);
    expect([verifies(before['tls.crt'], after['ca.crt']), verifies(after['tls.crt'], before['ca.crt'])]).toEqual([
      true,
      true,
    ]);
  });

  test("the token root covers neither the HTTPS certificate nor another tenant's signer", () => {
    const [alpha, beta] = [new Issuer(tenant()), new Issuer(tenant({ name: 'beta' }))];
    const root = alpha.get('trustee-token-signer')['ca.crt'];
    const leaves = [alpha.get('trustee-token-signer'), alpha.get('trustee-https'), beta.get('trustee-token-signer')];
    expect(leaves.map((leaf) => verifies(leaf['tls.crt'], root))).toEqual([true, false, false]);
  });

  test('under the operator, which trusts only tls.crt, the signer is its own root', () => {
    const signer = new Issuer(tenant({ name: 'trustee-operator-system', mode: 'operator' })).get(
      'trustee-token-signer',
    );
    expect(verifies(signer['tls.crt'], signer['tls.crt'])).toBe(true);
  });
});
