/** The phrases that the text and the Markdown of `umbrella explain` share. */
import type { Access } from '../effective/access';
import { fields, records, text } from '../lib/fields';
import type { ExplainedPath, ExplainedRule } from './explanation';

const METHODS = [
  ...['apiKey', 'jwt', 'oauth2Introspection', 'kubernetesTokenReview', 'x509', 'plain', 'anonymous'],
  ...['patternMatching', 'opa', 'kubernetesSubjectAccessReview', 'spicedb'],
];

export const ACCESS_WORDS: Readonly<Record<Access, string>> = {
  authenticated: 'authenticated',
  'partly-open': 'PARTLY OPEN',
  open: 'OPEN',
  unknown: 'UNKNOWN',
};

/** Users' text on one line, with no character that a terminal would obey. */
export const oneLine = (line: string): string =>
  !/\p{Cc}/u.test(line) ? line : line.replace(/\s*\p{Cc}[\s\p{Cc}]*/gu, ' ');

export function titleOfPath(
  path: Pick<ExplainedPath, 'routeKind' | 'route' | 'rule' | 'matches' | 'hostnames' | 'gateway' | 'listener'>,
): string {
  const { routeKind, route, rule, matches, hostnames, gateway, listener } = path;
  return `${routeKind} ${route} rule ${rule} (${hostnames.join(', ')} ${matches.join(' or ')}) on ${gateway}${listener && `, listener ${listener}`}`;
}

const conditions = (list: unknown): string =>
  records(list)
    .map((each) => text(each.predicate) ?? text(each.patternRef) ?? JSON.stringify(each))
    .join(' and ');

/** Such as `per-user: 100 per 1m by auth.identity.sub`. */
export function summaryOf({ group, name, spec, policy }: ExplainedRule): string {
  if (group === 'when') return conditions(spec);
  const { rates, counters, when } = fields(spec);
  const unit = policy.startsWith('Token') ? ' tokens' : '';
  const details = [
    group === 'limits'
      ? records(rates)
          .map(({ limit, window }) => `${String(limit)}${unit} per ${String(window)}`)
          .join(', ') || 'no rate'
      : METHODS.find((method) => fields(spec)[method] != null),
    records(counters).length > 0 &&
      `by ${records(counters)
        .map(({ expression }) => String(expression))
        .join(', ')}`,
    records(when).length > 0 && `when ${conditions(when)}`,
  ].filter(Boolean);
  return [name, details.join(' ')].filter(Boolean).join(': ');
}

/** The groups that a listing shows, with their labels. The others are in the JSON. */
export const LISTED_GROUPS = new Map([
  ['when', 'only when'],
  ['authentication', 'authentication'],
  ['authorization', 'authorization'],
  ['limits', 'limit'],
]);

export const labelOf = ({ group }: ExplainedRule): string => LISTED_GROUPS.get(group) ?? group;
