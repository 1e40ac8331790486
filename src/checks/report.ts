import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Finding, formatFinding } from '../core/finding';
import type { CheckRun } from './run';
import { summed } from './summary';

/** A run, and what its report says besides. */
export interface Outcome extends CheckRun {
  /** How many objects were checked. */
  readonly objects: number;
  /** Whether the text lists every repeat of a finding. @default false */
  readonly all?: boolean;
  readonly tool: { readonly name: string; readonly version: string };
}

export const count = (findings: readonly Finding[], severity: Finding['severity']): number =>
  findings.filter((finding) => finding.severity === severity).length;

const toJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

function json({ objects, findings, exempted }: Outcome): string {
  const summary = { objects, errors: count(findings, 'error'), warnings: count(findings, 'warning') };
  return toJson({ formatVersion: 1, summary, findings, exempted });
}

const uriOf = (file: string): string =>
  isAbsolute(file) ? pathToFileURL(file).href : file.split(/[\\/]/).map(encodeURIComponent).join('/');

function sarifResult({ check, severity, location: { file, line }, object, field, message, remedy }: Finding): object {
  const physicalLocation = file && { artifactLocation: { uri: uriOf(file) }, region: { startLine: line ?? 1 } };
  const logicalLocations = object && [{ fullyQualifiedName: object, kind: 'resource' }];
  return {
    ruleId: check,
    level: severity,
    message: { text: [object, field, message].filter(Boolean).join(': ') + (remedy ? `\n${remedy}` : '') },
    locations: physicalLocation ? [{ physicalLocation, logicalLocations }] : [],
  };
}

function sarif({ tool, checks, findings, exempted }: Outcome): string {
  const rules = checks.map(({ id, severity, summary, reason, remedy }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: reason },
    help: { text: remedy },
    defaultConfiguration: { level: severity },
  }));
  const results = [
    ...findings.map(sarifResult),
    ...exempted.map((finding) => ({
      ...sarifResult(finding),
      suppressions: [{ kind: 'inSource', justification: finding.exemption }],
    })),
  ];
  const runs = [{ tool: { driver: { ...tool, rules } }, results }];
  return toJson({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs });
}

/** The forms that `umbrella check` can print. */
export const REPORTS = {
  text: ({ findings, all }: Outcome): string =>
    (all ? findings.map(formatFinding) : summed(findings)).map((entry) => `${entry}\n`).join(''),
  json,
  sarif,
};
