/** A server in direct mode under Kuadrant, for which the controller stands in for the operator. */
import { Construct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { OptionsError } from '../../core/finding';
import type { ForeignFields } from '../../core/plan';
import { type NamedObject, needsController } from '../../core/stand-in';
import { mark, marksOf } from '../../tree/marks';
import type { Settings } from '../../values/settings';

/** Whether the controller runs the stack, and Kuadrant is in it. No chart's value can change that. */
export function controllerServesKuadrant(stack: Settings<StackOptions>): boolean {
  return (
    stack.atSynthesis('controller') !== undefined && stack.section('kuadrantOperator').atSynthesis('enabled') !== false
  );
}

/** Where the Kuadrant resource sends traces. Its operator copies this to both servers' resources. */
export function kuadrantTracing(stack: Settings<StackOptions>): { endpoint: string; insecure?: boolean } | undefined {
  const { defaultEndpoint, insecure } = stack.section('kuadrantOperator').fixed('observability')?.tracing ?? {};
  return defaultEndpoint ? { endpoint: defaultEndpoint, insecure } : undefined;
}

/** The labels by which kuadrant-operator has Istio give a server's pods a sidecar, or none. */
export function meshLabelsOf(name: string, namespace: string): ForeignFields {
  const pointers = ['sidecar.istio.io~1inject', 'kuadrant.io~1managed'].map(
    (label) => `/spec/template/metadata/labels/${label}`,
  );
  return { group: 'apps', kind: 'Deployment', name, namespace, pointers, manager: 'kuadrant-operator' };
}

/** Some objects of one kind. */
export function namedObjects(apiVersion: string, kind: string, names: string[], namespace?: string): NamedObject[] {
  return names.map((name) => ({ apiVersion, kind, name, namespace }));
}

/** `cdk8s synth` writes plain manifests, with no controller to go with them. */
export function refuseInStockApp(stack: Construct, members: readonly Construct[]): void {
  const findings = members.flatMap((member) => {
    const standIn = marksOf(member)?.component?.standIn;
    return standIn ? { check: 'options', location: { path: member.node.path }, ...needsController(standIn) } : [];
  });
  if (findings.length === 0) return;
  const guard = new Construct(stack, 'needs-controller');
  mark(guard, { stockOnly: true });
  guard.node.addValidation({ validate: () => [new OptionsError(findings).message] });
}
