import { list, object, string } from '../../apis/schema';

/** A version of Kubernetes that is supported, with or without what `kubectl version` prints around it. */
export const KUBERNETES_VERSION = '^v?1\\.(2[89]|[3-9][0-9])(\\.[0-9]+([-+].*)?)?$';

const exemption = object(
  'An exemption from one check. It holds for the objects that match each of `kind`, `namespace` and `name` that is given.',
  {
    check: string('The id of the check, such as `selector-overlap`.', { minLength: 1 }),
    reason: string('Why the objects are safe.', { minLength: 1 }),
    kind: string('The kind of the objects.'),
    namespace: string('Their namespace.'),
    name: string('Their name.'),
  },
  { title: 'CheckExemption', required: ['check', 'reason'] },
);

const external = object(
  'An object that is made elsewhere.',
  {
    kind: string('Its kind, such as `Gateway`.', { minLength: 1 }),
    name: string('Its name.', { minLength: 1 }),
    namespace: string('Its namespace.', { 'x-default': 'any' }),
  },
  { title: 'ExternalObject', required: ['kind', 'name'] },
);

const requireAuthentication = object(
  'Makes it an error when a route may let in a request with no credentials. Write `{}` for no exceptions.',
  {
    except: list(
      'URL paths that may be open, with all below them.',
      string('A path, such as `/health`.', {
        pattern: '^/[^*]*$',
        'x-expected': 'a URL path with no wildcard, such as /health',
      }),
    ),
  },
  { title: 'RequireAuthentication' },
);

export const checksSchema = object(
  'What the checks of each synthesis should know.',
  {
    kubernetesVersion: string("The cluster's version. A field or a kind that it lacks is then an error.", {
      pattern: KUBERNETES_VERSION,
      'x-expected': 'a version from 1.28 on, in quotes, such as "1.31"',
      'x-default': 'any from 1.28 on',
    }),
    exemptions: list('Findings to let pass, each with a reason.', exemption),
    external: list('Objects that your manifests refer to, and that are not in the stack.', external),
    requireAuthentication,
  },
  { title: 'ChecksOptions' },
);
