/** The object that `self` is in every case, and its schema. */
export const SELF = {
  text: 'héllo wörld',
  count: 3,
  ratio: 2,
  either: 5,
  namespace: 'ns',
  'redis-cached': 'x',
  nothing: null,
  wait: '90s',
  at: '2024-02-29T10:00:00Z',
  blob: 'aGk=',
  numbers: [3, 1, 2],
  set: ['a', 'b'],
  labels: { a: '1', 'b.c': '2' },
};

const string = { type: 'string', maxLength: 30 };
export const SELF_PROPERTIES = {
  text: string,
  absent: string,
  count: { type: 'integer' },
  ratio: { type: 'number' },
  either: { 'x-kubernetes-int-or-string': true },
  namespace: string,
  'redis-cached': string,
  nothing: { ...string, nullable: true },
  filled: { ...string, default: 'by default' },
  wait: { ...string, format: 'duration' },
  at: { ...string, format: 'date-time' },
  blob: { ...string, format: 'byte' },
  numbers: { type: 'array', maxItems: 5, items: { type: 'integer' } },
  set: { type: 'array', maxItems: 5, items: string, 'x-kubernetes-list-type': 'set' },
  labels: { type: 'object', maxProperties: 5, additionalProperties: string },
};

const lines = (text: string): string[] => text.trim().split('\n');

/** Rules that hold. */
export const HOLDING = lines(String.raw`
size(self.text) == 11 && '😀'.size() == 1 && size(b'\xc3\xa9') == 2
self.count + 1 == 4 && self.count / 2 == 1 && -7 % 3 == -1 && self.ratio / 4.0 == 0.5
type(self.either) == int && type(self.ratio) == double && type(self.text) == string
self.__namespace__ == 'ns' && self.redis__dash__cached == 'x'
!has(self.absent) && !has(self.nothing) && self.filled == 'by default'
self.absent == 'x' || true
!(self.absent == 'x' && false)
self.numbers.exists(n, 6 / (n - 3) == -3)
self.numbers.exists_one(n, n > 2) && self.numbers.all(n, n > 0) && self.numbers.filter(n, n > 1) == [3, 2]
self.numbers.map(n, n > 1, n * 2) == [6, 4] && self.numbers.all(n, self.numbers.exists(m, m == n))
self.set == ['b', 'a'] && self.numbers != [1, 2, 3] && size(self.set + ['a', 'c']) == 3
'b.c' in self.labels && self.labels['a'] == '1' && self.labels.all(k, k != '') && self.labels == {'b.c': '2', 'a': '1'}
self.labels.all(k, v, v != k) && self.numbers.exists(i, n, i == 0 && n == 3) && self.numbers.existsOne(i, n, i == 1)
self.numbers.transformList(i, n, i + n) == [3, 2, 4] && self.labels.transformMap(k, v, v + k)['a'] == '1a'
self.?absent.orValue('d') == 'd' && self.?text.hasValue() && self.labels[?'z'].or(optional.of('y')).value() == 'y'
self.?count.optMap(n, n + 1).value() == 4 && !optional.none().hasValue()
self.wait > duration('1m') && self.wait == duration('1.5m') && self.wait.getMinutes() == 1 && string(self.wait) == '90s'
self.at + duration('24h') == timestamp('2024-03-01T11:00:00+01:00') && self.at.getMonth() == 1 && self.at.getDayOfWeek() == 4
self.blob == b'hi' && string(self.blob) == 'hi'
'ABC'.matches('^(?i)abc$') && 'é'.matches(r'^\pL$') && 'a1'.matches('^[[:alnum:]]+\\z') && !'a\n'.matches('^a$')
!'\u00a0'.matches(r'\s') && '😀'.matches('^.$') && 'a.'.matches(r'\Qa.\E')
'a1b22'.find('[0-9]+') == '1' && 'a1b22'.findAll('[0-9]+') == ['1', '22'] && 'a1b22'.findAll('[0-9]+', 1) == ['1']
self.text.upperAscii() == 'HéLLO WöRLD' && self.text.substring(1, 3) == 'él' && self.text.indexOf('l') == 2
'😀ab'.charAt(1) == 'a' && '😀aba'.lastIndexOf('a') == 3 && 'aba'.indexOf('a', 1) == 2 && ' a '.trim() == 'a'
'a,b,c'.split(',', 2) == ['a', 'b,c'] && ''.split(',') == [''] && 'aaa'.replace('a', 'b', 2) == 'bba' && self.set.join('-') == 'a-b'
'%s has %d'.format(['it', 3]) == 'it has 3' && int('-12') == -12 && int(2.9) == 2 && double('1e2') == 100.0 && bool('true')
!self.numbers.isSorted() && self.numbers.sum() == 6 && self.numbers.min() == 1 && self.numbers.max() == 3 && self.numbers.indexOf(2) == 2
sets.contains(self.set, ['a']) && sets.intersects(self.set, ['b', 'z']) && sets.equivalent([1, 1], [1])
isURL('https://a.b:80/c?d=e') && isURL('/path') && !isURL('a.b/c') && !isURL('http://a b') && !isURL('http://a:x') && !isURL('')
isURL('mailto:a@b') && isURL('a.b:80') && !isURL('http://a/%zz') && isURL('http://') && !isURL('://a')
url('HTTPS://u@a.b:80/c d?k=1&k=2').getScheme() == 'https' && url('https://u@a.b:80/c d').getEscapedPath() == '/c%20d'
url('http://[::1]:80/').getHostname() == '::1' && url('http://a:80').getPort() == '80' && url('/?k=1&k=2').getQuery()['k'] == ['1', '2']
isIP('::1') && !isIP('01.2.3.4') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%eth0') && ip('1.2.3.4').family() == 4
ip.isCanonical('2001:db8::a') && !ip.isCanonical('2001:DB8::A') && ip('127.0.0.9').isLoopback() && ip('10.0.0.1').isGlobalUnicast()
cidr('10.0.0.0/8').containsIP('10.1.2.3') && !cidr('10.0.0.0/8').containsIP('::1') && !cidr('10.0.0.0/8').containsCIDR('10.0.0.0/7')
cidr('10.1.2.3/8').masked() == cidr('10.0.0.0/8') && cidr('::1/64').prefixLength() == 64 && !isCIDR('10.0.0.0/33')
quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('500m').add(quantity('0.5')) == quantity('1') && quantity('2k').asInteger() == 2000
isQuantity('1e3') && !isQuantity('1K') && !isQuantity('') && !quantity('1500m').isInteger() && quantity('1').sub(2).asApproximateFloat() == -1.0
!format.dns1123Label().validate('a-b').hasValue() && format.dns1123Label().validate('a.b').hasValue() && !format.named('x').hasValue()
semver('1.2.3').isGreaterThan(semver('1.2.3-rc.1')) && semver('1.0.0-2').isLessThan(semver('1.0.0-a')) && semver('1.10.0').minor() == 10 && !isSemver('v1.0.0')
self == oldSelf && false
1 < 1.5 && 'a' < 'b' && (self.count > 2 ? 'x' : 'y') == 'x' && 2 in self.numbers
`);

/** Rules that are false, or that end in an error. */
export const FAILING = lines(String.raw`
self.count > 3
self.absent == 'x'
self.absent == 'x' || false
self.labels['z'] == ''
self.numbers[3] == 0
self.numbers.all(n, 6 / (n - 3) < 9)
self.numbers.exists_one(n, 6 / (n - 3) == -3)
9223372036854775807 + self.count > 0
self.either.startsWith('5')
int(self.text) == 0
duration(self.text) > duration('0s')
url(self.text).getHost() == ''
self.text.substring(20) == ''
self.?absent.value() == ''
quantity('1500m').asInteger() == 1
self.numbers.filter(n, n > 9).min() == 0
`);
