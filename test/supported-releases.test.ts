/** Holds the table in docs/reference/releases.md to the lists in the code. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OLDEST_KUBERNETES } from '../src/cluster/preflight/platform';
import { TAGS as AUTHORINO } from '../src/components/authorino/versions';
import { TAGS as DNS } from '../src/components/dns-operator/versions';
import { TAGS as LIMITADOR } from '../src/components/limitador/versions';
import { DEFAULT_VERSION, lineOf, LINES, OWN_RELEASES, type Release } from '../src/core/releases';
import { containerOf, NO_KUADRANT } from './components/support';
import { ROOT } from './support/needs';
import { find, manifestsOf } from './support/stack';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');

/** The cells "Supported" and "Default" of a program that comes with Kuadrant. */
function withKuadrant(tagIn: (release: Release) => string): string[] {
  const number = (release: string) => tagIn(release as Release).replace(/^v/, '');
  const ranges = Object.values(LINES).map((line) => `${number(line[0])} to ${number(line.at(-1)!)}`);
  return [ranges.join(', '), number(DEFAULT_VERSION)];
}

/** The lines of a conda package that the tests run on, oldest first. */
function testedOn(name: string): string {
  const pins = read('scripts/install-tools.sh').matchAll(new RegExp(`${name}=(\\d+\\.\\d+)`, 'g'));
  const lines = [...pins].map(([, line]) => line!).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return `tested on ${lines.join(' and ')}`;
}

test('the table of supported releases agrees with the code', () => {
  const [, , ...rows] = /^\| Program [^]*?\n\n/m
    .exec(read('docs/reference/releases.md'))![0]
    .trim()
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()));
  const operatorOnly = manifestsOf({ ...NO_KUADRANT, trustee: { operator: { enabled: true } } });
  const trusteeOperator = containerOf(find(operatorOnly, 'Deployment')).image.replace(/.*:v/, '');
  const node = JSON.parse(read('package.json')).engines.node.replace('>=', '');

  expect(Object.fromEntries(rows.map(([, program, supported, preset]) => [program, [supported, preset]]))).toEqual({
    Kuadrant: withKuadrant((release) => release),
    'authorino-operator': withKuadrant((release) => AUTHORINO.authorinoOperator[release]),
    Authorino: withKuadrant((release) => AUTHORINO.authorino[release]),
    'limitador-operator': withKuadrant((release) => LIMITADOR.limitadorOperator[release]),
    Limitador: withKuadrant((release) => LIMITADOR.limitador[release]),
    'dns-operator': withKuadrant((release) => DNS.dnsOperator[release]),
    'mcp-gateway': [lineOf(OWN_RELEASES.mcpGatewayVersion), OWN_RELEASES.mcpGatewayVersion],
    Trustee: [lineOf(OWN_RELEASES.trusteeVersion), OWN_RELEASES.trusteeVersion],
    'trustee-operator': [trusteeOperator, trusteeOperator],
    Kubernetes: [`${OLDEST_KUBERNETES} and later, ${testedOn('kubernetes-server')}`, ''],
    Node: [`${node} and later`, ''],
    Helm: [`3 and 4, ${testedOn('kubernetes-helm')}`, ''],
  });
});
