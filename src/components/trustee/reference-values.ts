/** The rules about reference values. Trustee says nothing of a wrong one: it only affirms no guest. */
import { nearest } from '../../options/nearest';
import { objectName } from '../../options/schema/names';
import * as v from '../../values';
import { CONFIG_MAP, REFERENCE_VALUES } from './names';
import { dataKey } from './options/references';
import {
  AZURE_SNP,
  AZURE_TDX,
  BUILT_IN,
  namesOf,
  NVIDIA_LOCAL,
  NVIDIA_REMOTE,
  type Platform,
  SECURE_EXECUTION,
  SNP,
  TDX,
  TPM,
} from './platforms';
import { given, shown, type Tenant } from './tenant';

type Names = v.Val<string[]>;

const FIELD = 'referenceValues';
const STORABLE = '^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,252}$';
/** A call whose argument is more than one quoted name. What such a policy reads cannot be told from its text. */
const COMPUTED_NAME = 'query_reference_value\\(\\s*([^"\\s]|"[^"]*"\\s*[^)\\s])';
const LISTS = [
  ...[...BUILT_IN, SECURE_EXECUTION, NVIDIA_LOCAL].flatMap(({ required }) => required),
  ...namesOf(NVIDIA_REMOTE),
];

type Entries = v.Val<{ name: string; json: string }[]>;

const entriesOf = ({ referenceValues }: Tenant): Entries =>
  v.named(
    'trustee.referenceEntries',
    v.each(v.entries(referenceValues.inline), (entry) => ({
      name: v.get(entry, 'key'),
      json: v.json(v.get(entry, 'value')),
    })),
  ) as Entries;

const namesWhere = (entries: Entries, test: (name: v.Val<string>, json: v.Val<string>) => v.Val<boolean>): Names =>
  v.each(entries, (entry) => {
    const name = v.get(entry, 'name') as v.Val<string>;
    return v.when(test(name, v.get(entry, 'json') as v.Val<string>), name);
  });

/** The names after a colon, for a message. */
const listed = (names: Names): string => shown(v.text`: ${v.join(names, ', ')}`, '');

/** The map takes any JSON, so no schema looks at this reference. */
function checkConfigMap({ options, referenceValues: { configMap, key, inline } }: Tenant): void {
  if (configMap === undefined) return;
  const field = `${FIELD}.configMapRef`;
  const used = v.isSet(configMap);
  const ref = v.when(used, v.get(options.value(FIELD), 'configMapRef')) as v.Opt<Record<string, unknown>>;
  const unknown = v.each(v.entries(ref), (entry) =>
    v.when(v.not(v.includes(['name', 'key', 'namespace'], v.get(entry, 'key'))), v.get(entry, 'key')),
  );
  options.refuse(v.and(used, given(unknown)), field, `has an unknown key${listed(unknown)}`, 'It takes name and key.');
  const valid = (part: 'name' | 'key', value: v.Opt<string>, { pattern, 'x-expected': expected } = dataKey('')): void =>
    options.refuse(
      v.and(v.isSet(value), v.not(v.matches(value, pattern as string))),
      `${field}.${part}`,
      `is not the ${part} of a ConfigMap`,
      `Use ${expected}.`,
    );
  valid('name', configMap, objectName());
  valid('key', key);
  options.refuse(
    v.includes([CONFIG_MAP, v.when(given(inline), REFERENCE_VALUES)], v.orElse(configMap, '')),
    `${field}.name`,
    'is a ConfigMap that the stack itself writes',
    'Give yours another name.',
  );
  options.refuse(
    v.and(v.isSet(key), given(inline)),
    `${field}.key`,
    'makes one file the whole store, so the values beside configMapRef would be ignored',
    'Move them into that file, or use a ConfigMap with a key for each value.',
  );
  options.warn(
    v.eq(key, 'reference-values.json'),
    `${field}.key`,
    'is where older releases of Trustee kept a list of records, and with such a list every attestation fails',
    'Write each record under a key of its own, and remove key.',
  );
}

/** The ready-made policies in force, by what they judge. */
function platformsOf({ attestationPolicy, secureExecution, nvidia }: Tenant): [Platform, v.Val<boolean>][] {
  const restricted = v.eq(attestationPolicy.type, 'Restricted');
  const builtIn = v.named('trustee.builtInPolicy', v.and(restricted, v.not(secureExecution)));
  return [
    ...BUILT_IN.map((platform): [Platform, v.Val<boolean>] => [platform, builtIn]),
    [SECURE_EXECUTION, v.and(restricted, secureExecution)],
    [NVIDIA_LOCAL, v.and(nvidia.defaultPolicy, v.not(nvidia.remote))],
    [NVIDIA_REMOTE, v.and(nvidia.remote, v.or(nvidia.defaultPolicy, builtIn))],
  ];
}

function remedyFor(name: string, candidates: readonly string[]): string {
  if (name === 'configMapRef') return 'Write configMapRef as { name: NAME }.';
  if (candidates.length > 0 && namesOf(SECURE_EXECUTION).includes(name)) return `"${name}" needs ibmSE.`;
  if (namesOf(NVIDIA_LOCAL).includes(name) || namesOf(NVIDIA_REMOTE).includes(name)) {
    return `"${name}" needs the default policy of the matching nvidia.type.`;
  }
  const meant = nearest(name, candidates);
  if (!meant) return `Remove "${name}": the policy reads no reference value.`;
  return meant.close ? `Did you mean "${meant.name}"?` : `The nearest name to "${name}" is "${meant.name}".`;
}

function warnOfUnread(tenant: Tenant, entries: Entries, read: Names, judged: v.Val<boolean>): void {
  const { options, attestationPolicy } = tenant;
  const rego = v.text`${attestationPolicy.rego}\n${options.section('attestationPolicy').value('deviceRego')}`;
  const readable = v.and(v.not(v.isSet(attestationPolicy.ref)), v.not(v.matches(rego, COMPUTED_NAME)));
  const unread = namesWhere(entries, (name) =>
    v.and(v.not(v.includes(read, name)), v.matches(name, STORABLE), v.not(v.contains(rego, v.text`"${name}"`))),
  );
  const broken = v.and(judged, readable, given(unread));
  if (v.isNever(broken)) return;
  let remedy = 'Check the spelling against the policy.';
  if (!v.isDeferred([unread, read, rego])) {
    const own = [...(rego as string).matchAll(/query_reference_value\(\s*"([^"]*)"/g)].map(([, name]) => name);
    const candidates = [...(read as string[]), ...(own as string[])];
    remedy = (v.concat(unread) as string[]).map((name) => remedyFor(name, candidates)).join(' ');
  }
  options.warn(broken, FIELD, `has a value that the attestation policy never reads${listed(unread)}`, remedy);
}

function warnOfGaps(
  tenant: Tenant,
  entries: Entries,
  inForce: Map<Platform, v.Val<boolean>>,
  judged: v.Val<boolean>,
): void {
  const present = v.named(
    'trustee.referenceNames',
    namesWhere(entries, (_, json) => v.not(v.eq(json, '[]'))),
  );
  const all = v.named(
    'trustee.referenceText',
    v.join(
      namesWhere(entries, () => true),
      ' ',
    ),
  );
  const any = (names: readonly string[]): v.Val<boolean> => v.matches(all, `(^| )(${names.join('|')})( |$)`);
  const own = (platform: Platform, other: Platform): v.Val<boolean> =>
    any(namesOf(platform).filter((name) => !namesOf(other).includes(name)));
  // The two kinds of TDX share some names, and those alone are taken for the plain kind.
  const begun: [Platform, v.Val<boolean>][] = [
    ...[SNP, AZURE_SNP, TPM, SECURE_EXECUTION].map((each): [Platform, v.Val<boolean>] => [each, any(namesOf(each))]),
    [TDX, v.or(own(TDX, AZURE_TDX), v.and(any(TDX.required), v.not(own(AZURE_TDX, TDX))))],
    [AZURE_TDX, own(AZURE_TDX, TDX)],
    [NVIDIA_LOCAL, true],
  ];
  const complete = v.not(v.isSet(tenant.referenceValues.configMap));
  for (const [platform, wanted] of begun) {
    const missing = v.each(platform.required, (name) => v.when(v.not(v.includes(present, name)), name));
    tenant.options.warn(
      v.and(judged, complete, inForce.get(platform), wanted, given(missing)),
      FIELD,
      `is incomplete for ${platform.title}, so no such guest is affirmed`,
      `Give at least one value for ${shown(v.join(missing, ', '), `each of ${platform.required.join(', ')}`)}.`,
    );
  }
}

export function checkReferenceValues(tenant: Tenant): void {
  const { options, direct, trustAuthority, nvidia } = tenant;
  if (options.value(FIELD) === undefined && v.isNever(nvidia.defaultPolicy)) return;
  checkConfigMap(tenant);
  const entries = entriesOf(tenant);
  const bad = namesWhere(entries, (name) => v.not(v.matches(name, STORABLE)));
  options.refuse(
    given(bad),
    FIELD,
    `has a name that Trustee cannot store${listed(v.each(v.concat(bad), (name) => v.json(name)))}`,
    'Use letters, digits, dashes, underscores and dots, with no dot at the start.',
  );
  options.warn(
    v.isSet(v.get(options.value(FIELD), 'launch_digest')),
    `${FIELD}.launch_digest`,
    'is for the sample attester, whose evidence anyone can make up with no hardware',
    'Use it only for development.',
  );

  // Elsewhere reference values are refused altogether.
  const judged = v.and(direct, v.not(trustAuthority));
  const platforms = platformsOf(tenant);
  const read = v.named(
    'trustee.referencesRead',
    v.concat<string>(...platforms.map(([platform, when]) => v.when(when, namesOf(platform)))),
  );
  warnOfUnread(tenant, entries, read, judged);
  warnOfGaps(tenant, entries, new Map(platforms), judged);

  const single = namesWhere(entries, (name, json) =>
    v.and(v.includes(LISTS, name), v.includes(read, name), v.not(v.matches(json, '^\\['))),
  );
  options.warn(
    given(single),
    FIELD,
    `has a single value where the policy looks in a list, so no guest is affirmed${listed(single)}`,
    'Put it in brackets.',
  );
  const unquoted = namesWhere(entries, (name, json) =>
    v.and(v.includes(AZURE_SNP.required, name), v.includes(read, name), v.matches(json, '^\\[("[^"]*",)*[^"\\]]')),
  );
  options.warn(
    given(unquoted),
    FIELD,
    `has a number or a boolean where Azure's evidence has text, so it never matches${listed(unquoted)}`,
    'Put each entry in quotes, as in ["25"] or ["true"].',
  );
}
