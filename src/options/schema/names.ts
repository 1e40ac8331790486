import { describe, integer, intOrString, map, type Schema, string } from '../../apis/schema';

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';

/** A namespace, or any other RFC 1123 label. */
export const dnsLabel = (description?: string, more?: Schema): Schema =>
  string(description, {
    pattern: `^${LABEL}$`,
    maxLength: 63,
    'x-expected': 'lower-case letters, digits and dashes, with no dash at either end',
    ...more,
  });

/** The name of a Secret, or of most other objects. */
export const objectName = (description?: string, more?: Schema): Schema =>
  string(description, {
    pattern: `^${LABEL}(\\.${LABEL})*$`,
    maxLength: 253,
    'x-expected': 'lower-case letters, digits, dashes and dots, with a letter or digit at each end',
    ...more,
  });

/** A name that Services are named after. With the longest suffix, `-authorino-authorization`, it must fit in 63. */
export const instanceName = (description: string, name: string): Schema =>
  string(description, {
    default: name,
    pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$',
    maxLength: 39,
    'x-expected': 'lower-case letters, digits and dashes, starting with a letter',
  });

export const image = (description: string, more?: Schema): Schema =>
  string(description, {
    pattern: '^[A-Za-z0-9][A-Za-z0-9._:/-]*(@[a-z0-9]+:[a-f0-9]{32,})?$',
    'x-expected': 'an image reference, such as registry.example.com/team/app:v1 or app@sha256:<64 hex digits>',
    'x-default': 'from `version` and `containerRegistry`',
    ...more,
  });

export const duration = (description: string, more?: Schema): Schema =>
  string(description, {
    pattern: '^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$',
    'x-expected': 'a duration, such as 200ms, 30s or 1h30m',
    ...more,
  });

export const port = (description: string, initial: number, minimum = 1): Schema =>
  integer(description, { default: initial, minimum, maximum: 65535 });

export const podCount = (description: string, more?: Schema): Schema =>
  describe(description, intOrString(), {
    minimum: 0,
    pattern: '^(100|[0-9]{1,2})%$',
    'x-expected': 'a whole number or a percentage, such as 1 or 50%',
    ...more,
  });

export const labels = (description: string): Schema =>
  map(
    description,
    string(undefined, {
      pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$',
      maxLength: 63,
      'x-expected': 'a label value: letters, digits, dashes, underscores and dots, with a letter or digit at each end',
    }),
  );

export const annotations = (description: string): Schema => map(description, string());
