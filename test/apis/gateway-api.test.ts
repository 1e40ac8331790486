import { GATEWAY_SPECS } from '../../src/apis/gateway-api';
import type { Schema } from '../../src/apis/schema';
import { describeWith } from '../support/needs';
import { upstreamFiles } from './upstream';

/** What of a schema shows in a TypeScript type. */
function shape({
  type,
  properties,
  items,
  additionalProperties,
  required,
  enum: values,
  default: initial,
}: Schema): unknown {
  return {
    type,
    required: required?.toSorted(),
    values: values?.toSorted(),
    initial: typeof initial === 'object' ? undefined : initial,
    fields: properties && Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, shape(field)])),
    items: items && shape(items),
    entries: additionalProperties && shape(additionalProperties),
  };
}

describeWith(['upstream'], "our Gateway API types beside the standard channel's CRDs", () => {
  const crds = upstreamFiles('neighbours/gateway-api').map(({ manifest }) => manifest.spec);

  test.each(Object.entries(GATEWAY_SPECS))('%s has the same fields', (kind, spec) => {
    const { schema } = crds.find(({ names }) => names.kind === kind).versions.find(({ storage }: any) => storage);
    expect(shape(spec)).toEqual(shape(schema.openAPIV3Schema.properties.spec));
  });
});
