import { labelSelector, localObjectReference } from '../kubernetes';
import { anyJson, before, boolean, choice, describe, integer, list, map, object, type Schema, string } from '../schema';

/** The same auth rules appear in three APIs, which differ in these ways only. */
export interface Dialect {
  /** Has the fields that came with CEL. The retired AuthConfig v1beta2 has none of them. */
  readonly cel: boolean;
  /** The API server checks that a rule uses one method. AuthConfig has these checks, and AuthPolicy has not. */
  readonly strict: boolean;
}

/** Fields that exist only since CEL came. */
export const since = <T extends object>({ cel }: Dialect, fields: T): T | Record<never, never> => (cel ? fields : {});

/** Checks that only the current AuthConfig makes, and only since Kuadrant 1.5. */
export function strictly({ cel, strict }: Dialect, checks: Schema): Schema {
  const none = Object.fromEntries(Object.keys(checks).map((keyword) => [keyword, undefined]));
  return cel && strict ? { ...checks, ...before('1.5.0', none) } : {};
}

/** One alternative of a `oneOf`: the fields that it needs, and those that it also takes. */
export function form(required: readonly string[], optional: readonly string[] = []): Schema {
  return { properties: Object.fromEntries([...required, ...optional].map((name) => [name, {}])), required };
}

/** In a strict dialect, demands exactly one of the methods. */
export function oneMethod({ strict }: Dialect, methods: object, optional?: readonly string[]): Schema {
  return strict ? { oneOf: Object.keys(methods).map((name) => form([name], optional)) } : {};
}

/** A CEL test that no more than one of two strings has text in it. */
export function notBothFilled(first: string, second: string): string {
  return [first, second].map((name) => `!has(self.${name}) || self.${name} == ''`).join(' || ');
}

/** A CEL test that exactly one of two fields is set. */
export function eitherOr(first: string, second: string): string {
  return `has(self.${first}) ? !has(self.${second}) : has(self.${second})`;
}

export function secretSelector({ strict }: Dialect): Schema {
  // AuthConfig's copy of a label selector has no list types.
  const text = JSON.stringify(labelSelector, (key, field) => (key === 'x-kubernetes-list-type' ? undefined : field));
  return describe('Selects the Secrets by label.', strict ? JSON.parse(text) : labelSelector);
}

export function credentialsRef({ strict }: Dialect): Schema {
  const { default: _, ...name } = localObjectReference.properties!.name!;
  const description = 'The Secret with the keys clientID and clientSecret.';
  return describe(description, localObjectReference, strict ? { properties: { name } } : {});
}

export const secretKey = (description: string): Schema =>
  object(
    description,
    { name: string("The Secret's name."), key: string('The key to read.') },
    { title: 'SecretKeyReference', required: ['key', 'name'] },
  );

export const selector = string('A path into the authorization JSON, or a string with such {paths} in it.');

export function value(dialect: Dialect, description?: string): Schema {
  return object(
    description,
    { value: anyJson('A constant.'), selector, ...since(dialect, { expression: string('A CEL expression.') }) },
    { title: 'AuthValue' },
  );
}

export const values = (dialect: Dialect, description: string): Schema => map(description, value(dialect));

const comparison = {
  selector: string('The path of the value to test, in the authorization JSON.'),
  operator: choice('incl and excl look in a list; matches takes a regex.', ['eq', 'neq', 'incl', 'excl', 'matches']),
  value: string('What to compare with.'),
};

export const namedPattern = list(
  'Comparisons that must all hold.',
  object('A comparison.', comparison, { title: 'AuthComparison' }),
);

export function conditions(dialect: Dialect, description: string): Schema {
  const nested = {
    type: 'object',
    'x-kubernetes-preserve-unknown-fields': true,
    'x-recursive': 'AuthCondition',
  } as const;
  const oneOf = [
    form(['patternRef']),
    form(['operator', 'selector'], ['value']),
    form(['all']),
    form(['any']),
    ...(dialect.cel ? [form(['predicate'])] : []),
  ];
  const condition = object(
    'A test, in one of the forms that these fields give.',
    {
      ...since(dialect, { predicate: string('A CEL test.') }),
      ...comparison,
      patternRef: string('The name of an entry of patterns.'),
      all: list('Tests that must all pass.', nested),
      any: list('Tests of which one must pass.', nested),
    },
    { title: 'AuthCondition', ...(dialect.strict && { oneOf }) },
  );
  return list(description, condition);
}

/** The fields that every rule has. */
export function ruleFields(dialect: Dialect): Record<string, Schema> {
  return {
    when: conditions(dialect, 'Skip the rule unless all of these pass.'),
    priority: integer('Lower numbers run first, and equal ones together.', { default: 0 }),
    metrics: boolean('Report metrics for this rule.', { default: false }),
    cache: object(
      "Reuses the rule's result.",
      {
        key: value(dialect, 'Requests with equal keys share it.'),
        ttl: integer('Seconds to keep it.', { default: 60 }),
      },
      { title: 'AuthCache', required: ['key'] },
    ),
  };
}

export function credentials(dialect: Dialect, description: string): Schema {
  const named = (place: string): Schema => object(place, { name: string('Its name.') }, { required: ['name'] });
  return object(
    description,
    {
      authorizationHeader: object('The Authorization header.', { prefix: string('Its scheme, Bearer unless set.') }),
      customHeader: named('Another header.'),
      queryString: named('A query parameter.'),
      cookie: named('A cookie.'),
    },
    { title: 'AuthCredentials', ...strictly(dialect, { maxProperties: 1 }) },
  );
}
