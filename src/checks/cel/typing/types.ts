/** What is known of a value. All numbers are one kind, since the programs differ in which of them they will mix. */
export type Kind = 'string' | 'number' | 'bool' | 'bytes' | 'list' | 'map' | 'timestamp' | 'duration' | 'dyn';

export interface Type {
  readonly kind: Kind;
  /** All the keys that a map can have, where they are fixed. */
  readonly fields?: Readonly<Record<string, Type>>;
  /** The type of a list's items or of a map's values. */
  readonly item?: Type;
  /** Whether a map's keys are always in lower case. */
  readonly lowerCase?: boolean;
}

export const DYN: Type = { kind: 'dyn' };
export const STRING: Type = { kind: 'string' };
export const NUMBER: Type = { kind: 'number' };
export const BOOL: Type = { kind: 'bool' };

/** The kinds as messages name them. */
export const KIND_NAMES: Readonly<Record<Kind, string>> = {
  string: 'text',
  number: 'a number',
  bool: 'true or false',
  bytes: 'bytes',
  list: 'a list',
  map: 'a map',
  timestamp: 'a timestamp',
  duration: 'a duration',
  dyn: 'a value',
};

/** The CEL that one program understands. */
export interface Dialect {
  /** As it reads after "in" or before a verb, such as `the gateway`. */
  readonly name: string;
  readonly variables: Readonly<Record<string, Type>>;
  /** What a name that stands alone was most likely meant to be a key of. */
  holderOf(name: string): string | undefined;
  /** Its functions and macros. */
  readonly functions: ReadonlySet<string>;
  /** Functions that only some of its releases have, or that take other arguments in some. */
  readonly varying?: ReadonlySet<string>;
  /** Whether it reads `a.?b` and `a[?b]`. */
  readonly optionals: boolean;
  /** Whether it checks types before it runs anything. The others compare unlike values, and find them unequal. */
  readonly compiles: boolean;
}

/** One way to call a function. */
export interface Signature {
  readonly isMethod: boolean;
  /** With a method's receiver first. Each holds the kinds that it takes. */
  readonly parameters: readonly (readonly Kind[])[];
  readonly result: Kind;
}

const SIZED = 'string|bytes|list|map';
const DATE_PARTS = ['getFullYear', 'getMonth', 'getDayOfYear', 'getDayOfMonth', 'getDate', 'getDayOfWeek'];
const TIME_PARTS = ['getHours', 'getMinutes', 'getSeconds', 'getMilliseconds'];
export const CLOCK_FUNCTIONS = [...DATE_PARTS, ...TIME_PARTS];

/** Each is `receiver.name(parameters) result`. A parameter that ends in `?` may be left out. */
const WRITTEN = [
  ...['startsWith', 'endsWith', 'contains', 'matches'].map((name) => `string.${name}(string) bool`),
  ...['lowerAscii', 'upperAscii', 'trim', 'reverse'].map((name) => `string.${name}() string`),
  ...['indexOf', 'lastIndexOf'].map((name) => `string.${name}(string,number?) number`),
  ...DATE_PARTS.map((name) => `timestamp.${name}(string?) number`),
  ...TIME_PARTS.map((name) => `timestamp|duration.${name}(string?) number`),
  ...['int', 'uint', 'double'].map((name) => `${name}(string|number|timestamp|duration) number`),
  ...['requestBodyJSON', 'responseBodyJSON'].map((name) => `${name}(string) dyn`),
  `${SIZED}.size() number`,
  `size(${SIZED}) number`,
  'matches(string,string) bool',
  'string.charAt(number) string',
  'string.replace(string,string,number?) string',
  'string.split(string,number?) list',
  'string.substring(number,number?) string',
  'string.format(list) string',
  'list.join(string?) string',
  'string(string|number|bool|bytes|timestamp|duration) string',
  'bytes(string|bytes) bytes',
  'bool(string|bool) bool',
  'timestamp(string|number|timestamp) timestamp',
  'duration(string|number|duration) duration',
];

let signatures: Map<string, Signature[]> | undefined;

/** The ways to call a function. There are none for one whose arguments are not checked. */
export function signaturesOf(name: string): readonly Signature[] {
  if (!signatures) {
    signatures = new Map();
    for (const written of WRITTEN) {
      const [, receiver, own = '', list = '', result] = /^(?:(.+)\.)?(\w+)\((.*)\) (\w+)$/.exec(written) ?? [];
      const all = [receiver, ...list.split(',')].flatMap((each) => (each ? [each.replace('?', '').split('|')] : []));
      const forms = (list.endsWith('?') ? [all, all.slice(0, -1)] : [all]).map(
        (parameters) => ({ isMethod: receiver !== undefined, parameters, result }) as Signature,
      );
      signatures.set(own, [...(signatures.get(own) ?? []), ...forms]);
    }
  }
  return signatures.get(name) ?? [];
}
