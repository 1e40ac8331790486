import { dig } from '../../core/manifest';
import { annotationsOf, fields, records, specOf, text } from '../lib/fields';
import { CSV } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

const REQUIRING = /olm\.(package\.required|gvk\.required|constraint)/;

export const olmDependency: BuiltInCheck = {
  id: 'olm-dependency',
  severity: 'warning',
  summary: 'An OLM bundle depends on another, in its ClusterServiceVersion, `dependencies.yaml` or `properties.yaml`.',
  reason: 'OLM v1 resolves no dependencies, and refuses a bundle that declares any.',
  remedy: 'Ship what it needs in the same bundle, as `umbrella synth --format olm` does, or install that apart.',
  run(input, report) {
    for (const csv of input.ofKind(CSV)) {
      for (const section of ['customresourcedefinitions', 'apiservicedefinitions']) {
        const field = ['spec', section, 'required'];
        const names = records(dig(csv.manifest, ...field)).map(({ name, kind }) => name ?? kind);
        if (names.length > 0) report(csv, { field, message: `requires ${names.join(', ')}` });
      }
      const [type] = REQUIRING.exec(text(annotationsOf(csv)['olm.properties']) ?? '') ?? [];
      if (type) report(csv, { field: ['metadata', 'annotations', 'olm.properties'], message: `declares ${type}` });
    }
    for (const file of input.surroundings.bundleFiles ?? []) {
      const { dependencies, properties } = specOf(file);
      for (const { type, value } of [
        ...records(dependencies),
        ...records(properties).filter((one) => REQUIRING.test(String(one.type))),
      ]) {
        const { packageName, kind } = fields(value);
        report(file, { message: `depends on ${String(packageName ?? kind ?? type)}` });
      }
    }
  },
};
