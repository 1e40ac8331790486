import { anyJson, map, object, string } from '../../apis/schema';
import { DEFAULT_VENDOR_DIR } from '../../vendoring/request';

/** Where someone else's objects come from: a Helm chart, or plain manifests. */
export const chartOrManifests = {
  chart: string(
    'A Helm chart: a folder, an archive, an `oci://` reference, or a name in `repo`. `umbrella vendor` renders it.',
    { minLength: 1, format: 'chart' },
  ),
  repo: string('The URL of the Helm repository that has the chart.', {
    pattern: '^https?://',
    'x-expected': 'an http:// or https:// URL. An oci:// reference goes in "chart"',
  }),
  version: string("The chart's version. A chart in a repository or a registry needs one.", { minLength: 1 }),
  values: map('Helm values for the chart.', anyJson()),
  kubeVersion: string("The Kubernetes version that the chart's templates see.", { 'x-default': '1.28.0' }),
  manifests: string('A file or folder of manifests, in place of a chart. These need no vendoring.', {
    minLength: 1,
    format: 'path',
  }),
};

export const releaseSchema = object(
  "A Kuadrant release that is not built in, from upstream's chart, its manifests, or a folder of OLM bundles.",
  chartOrManifests,
  { title: 'ReleaseOptions' },
);

export const vendorDir = string('The folder in which `umbrella vendor` keeps rendered charts.', {
  minLength: 1,
  format: 'output-path',
  'x-default': `\`${DEFAULT_VENDOR_DIR}\`, beside the stack file, or in the working folder of an app`,
});
