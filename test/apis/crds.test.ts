import { CRDS, loadCrd } from '../../imports/crds';
import { VERSIONS } from '../../src/core/releases';
import { serialize } from '../../src/serializer';
import { celCases } from './cel-cases';
import { casesOf, SITES } from './cel-sites';

const ANNOTATION_LIMIT = 262_144;

test.each(CRDS)('$kind loads, and takes under 60% of what a client-side apply allows', (entry) => {
  const crd: any = loadCrd(entry.name);
  const versions = crd.spec.versions.filter(({ served }: any) => served).map(({ name }: any) => name);
  expect(entry).toMatchObject({ name: crd.metadata.name, group: crd.spec.group, kind: crd.spec.names.kind, versions });
  expect(Buffer.byteLength(JSON.stringify(crd))).toBeLessThan(ANNOTATION_LIMIT * 0.6);
});

test('every CRD is stored as the serializer would write it, since synthesis does not copy it', () => {
  for (const crd of new Set(CRDS.flatMap(({ name }) => VERSIONS.map((release) => loadCrd(name, release))))) {
    expect(JSON.stringify(crd)).toBe(JSON.stringify(serialize(crd)));
  }
});

test('an unknown CRD is refused with the known names', () => {
  expect(() => loadCrd('constructor')).toThrow(/no CRD named constructor.*authpolicies\.kuadrant\.io/);
});

test('every CEL rule has a case on both sides', () => {
  const bare = SITES.flatMap((site) =>
    site.rules.filter((rule) => !casesOf(site, rule)?.passes.length || !casesOf(site, rule)?.fails.length),
  );
  expect(bare).toEqual([]);
});

test('every case belongs to a rule', () => {
  const messages = new Set(SITES.flatMap(({ rules }) => rules.map(({ message }) => message)));
  expect(Object.keys(celCases({})).sort()).toEqual([...messages].sort());
});
