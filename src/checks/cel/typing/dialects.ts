// Read from kuadrant-operator 1.4 and 1.5, their wasm modules, Authorino 0.26 and Limitador 2.4.
import { CLOCK_FUNCTIONS, type Dialect, DYN, NUMBER, STRING, type Type } from './types';

const words = (text: string): string[] => text.split(' ');
const typed = (type: Type, names: string): Record<string, Type> =>
  Object.fromEntries(words(names).map((name) => [name, type]));
const map = (fields: Record<string, Type>): Type => ({ kind: 'map', fields });

const STANDARD = [
  ...words('has all exists exists_one map filter size contains startsWith endsWith matches'),
  ...words('string bytes int uint double duration timestamp'),
  ...CLOCK_FUNCTIONS,
];
const STRINGS = words('charAt indexOf lastIndexOf join lowerAscii upperAscii trim replace split substring');
const OPTIONALS = words('optional.none optional.of optional.ofNonZeroValue or orValue value hasValue');
const BODIES = words('requestBodyJSON responseBodyJSON');
const GO = [...STANDARD, ...STRINGS, ...words('bool dyn type format reverse strings.quote')];
const GO_TYPE_NAMES = typed(DYN, 'bool int uint double string bytes list map null_type type google');
const RUST = [...STANDARD, ...OPTIONALS, 'existsOne'];

const REQUEST = {
  ...typed(STRING, 'id protocol scheme host method path url_path query referer body'),
  size: NUMBER,
  headers: { kind: 'map', item: STRING, lowerCase: true },
  grpc: map(typed(STRING, 'service method')),
  ...typed(DYN, 'raw_body context_extensions'),
} satisfies Record<string, Type>;
const inRequest = (name: string): string | undefined => (Object.hasOwn(REQUEST, name) ? 'request' : undefined);
const PEER = { ...typed(STRING, 'address service principal certificate'), port: NUMBER, labels: DYN };

/** kuadrant-operator compiles a gateway's conditions before it passes them on. It knows no fields. */
const operator = (variables: string): Dialect => ({
  name: 'kuadrant-operator',
  variables: { ...typed(DYN, `request source destination connection ${variables}`), ...GO_TYPE_NAMES },
  holderOf: inRequest,
  functions: new Set([...GO, ...BODIES, 'existsOne']),
  optionals: false,
  compiles: true,
});

export const OPERATOR_FOR_AUTH = operator('auth');
export const OPERATOR_FOR_LIMITS = operator('auth ratelimit');

const IN_GATEWAY = {
  request: map({
    ...REQUEST,
    useragent: STRING,
    time: { kind: 'timestamp' },
    ...typed(DYN, 'duration total_size headers_bytes'),
  }),
  source: map({ ...PEER, remote_address: STRING }),
  destination: map(PEER),
  metadata: DYN,
};

/** The wasm module, before Authorino has answered. */
export const GATEWAY_BEFORE_AUTH: Dialect = {
  name: 'the gateway',
  variables: IN_GATEWAY,
  holderOf: inRequest,
  functions: new Set([...RUST, ...STRINGS, ...BODIES]),
  varying: new Set(words('contains max min')),
  optionals: true,
  compiles: false,
};

export const GATEWAY: Dialect = { ...GATEWAY_BEFORE_AUTH, variables: { ...IN_GATEWAY, auth: DYN } };

/** Authorino when it loads an AuthConfig. It knows no fields then. */
export const AUTHORINO_COMPILER: Dialect = {
  name: 'Authorino',
  variables: { ...typed(DYN, 'request source destination metadata auth optional_type'), ...GO_TYPE_NAMES },
  holderOf: inRequest,
  functions: new Set([...GO, ...OPTIONALS, 'optMap', 'optFlatMap']),
  optionals: true,
  compiles: true,
};

export const AUTHORINO: Dialect = {
  ...AUTHORINO_COMPILER,
  variables: {
    ...AUTHORINO_COMPILER.variables,
    request: map({ ...REQUEST, user_agent: STRING, time: DYN }),
    source: map(PEER),
    destination: map(PEER),
    auth: map(typed(DYN, 'identity metadata authorization response callbacks')),
  },
  compiles: false,
};

export const LIMITADOR: Dialect = {
  name: 'Limitador',
  variables: {
    descriptors: { kind: 'list', item: { kind: 'map', item: STRING } },
    limit: map(typed(DYN, 'name id')),
  },
  holderOf: () => 'descriptors[0]',
  functions: new Set([...RUST, 'max', 'min']),
  varying: new Set(['contains']),
  optionals: false,
  compiles: false,
};
