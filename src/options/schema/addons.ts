import { anyJson, boolean, list, map, object, string } from '../../apis/schema';
import { chartOrManifests } from './charts';
import { healthRulesSchema } from './health';
import { dnsLabel, image } from './names';

/** More would not sort by the two digits in their files' names. */
export const MOST_ADDONS = 99;

const exclusion = object(
  'Objects that match each of `kind` and `name` that is given.',
  {
    kind: string('Their kind, such as `CustomResourceDefinition`.', { minLength: 1 }),
    name: string('Their name, in which `*` stands for any text.', { minLength: 1 }),
  },
  { title: 'AddonExclusion', minProperties: 1 },
);

export const addonSchema = object(
  'A Helm chart, or a set of manifests, as a component of the stack.',
  {
    // Helm allows a release no longer name.
    name: dnsLabel(
      'Its name, which a chart is also given as the name of its release. `gateway-api`, `cert-manager`, ' +
        '`envoy-gateway` and `istio` are presets, which give defaults for the other options.',
      { maxLength: 53 },
    ),
    ...chartOrManifests,
    repo: string("The Helm repository, or the `oci://` path in a registry, that has the chart or a preset's charts.", {
      pattern: '^(https?|oci)://',
      'x-expected': 'an http://, https:// or oci:// URL',
    }),
    values: map(
      "Helm values for the chart. As in Helm, `null` removes one of the chart's defaults.",
      anyJson(undefined, { nullable: true }),
    ),
    namespace: dnsLabel('The namespace of its objects that name none.', { 'x-default': "the stack's" }),
    createNamespace: boolean('Emit that namespace, marked to be kept, if it has objects there.', {
      'x-default': "the stack's `createNamespace`",
    }),
    exclude: list('Objects of it to leave out.', exclusion),
    images: list(
      'Images that it starts by itself. They are listed, and moved to `containerRegistry` wherever its objects name them.',
      image('An image.', { 'x-default': undefined }),
    ),
    health: healthRulesSchema,
  },
  { title: 'AddonOptions', required: ['name'] },
);

export const addonsSchema = list(
  'What Kuadrant builds on, such as cert-manager. Each is healthy before the next one, and before the rest of the stack.',
  addonSchema,
  { maxItems: MOST_ADDONS, 'x-outside-charts': true },
);
