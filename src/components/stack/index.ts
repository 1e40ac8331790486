import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { fieldName, type Finding, OptionsError } from '../../core/finding';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import { phaseOfKind } from '../../core/kinds';
import { standardLabels } from '../../values/labels';
import { isRecord, type StringMap } from '../../core/manifest';
import { mark, marksOf } from '../../tree/marks';
import { Phase } from '../../core/phase';
import { annotatedPhase } from '../../core/phase-annotation';
import type { LocatedManifest } from '../../readers/manifests';
import { DEFAULT_VERSION } from '../../core/releases';
import { Resource, type ResourceProps } from '../../tree/resource';
import { OptionUsage, Settings } from '../../values/settings';
import { CUSTOM } from '../../values/token';
import type { WithConstructs } from '../../options/constructs';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { stackSchema } from './schema';
import type { Authorino } from '../authorino';
import { addCluster, type Host } from '../base/cluster';
import type { Component } from '../base/component';
import { manifestsAt } from '../base/files';
import { validated } from '../base/resolved-options';
import { warnInStockApp } from '../base/warnings';
import type { DnsOperator } from '../dns-operator';
import type { KuadrantOperator } from '../kuadrant-operator';
import type { Limitador } from '../limitador';
import type { McpGateway } from '../mcp-gateway';
import { TrusteeTenant } from '../trustee';
import type { TrusteeOperator } from '../trustee-operator';
import { adoptEarlierTenants, tenantOptions } from '../trustee/entries';
import { optionsOf, type Section } from '../base/section';
import { SECTIONS } from '../registry';
import { templateOf, tenantTemplate } from './templates';
import { PhaseCharts } from './phase-charts';

/** The same options as a stack file has. A Secret, ConfigMap, `Duration`, `Size` or `Cpu` may stand for its text. */
export type KuadrantStackProps = WithConstructs<StackOptions>;

/**
 * Everything for one cluster. Components below it take its shared settings. Your own objects can go below it, where
 * they default to its namespace, or in any other chart of the app.
 */
export class KuadrantStack extends Chart {
  /** The namespace of the operators. */
  declare readonly namespace: string;
  readonly #charts: PhaseCharts;
  readonly #members = new Map<string, Component>();
  readonly #emptyInputs: string[] = [];
  readonly #tenants = new Map<string, TrusteeTenant>();

  constructor(scope: Construct, id: string, props: KuadrantStackProps = {}) {
    const [options, warnings] = validated<StackOptions>(scope, id, stackSchema, props);
    super(scope, id, { namespace: options.namespace ?? DEFAULT_NAMESPACE });
    const charts = (this.#charts = new PhaseCharts(this));
    const exposed: Host['exposed'] = [];
    addCluster(this, { options, exposed, groupFor: (component, phase) => charts.groupFor(component, phase) });
    // The app exposes its values after this, so which are idle is known only when the warnings are read.
    Object.defineProperty(mark(this), 'warnings', {
      get: (): Finding[] => [
        ...warnings,
        ...this.#emptyIncludes(),
        ...this.#idleSections(options),
        ...this.#idlePeers(options),
        ...this.#idleCustom(options, exposed),
      ],
    });
    Object.assign(mark(this), {
      stack: {
        namespace: this.namespace,
        version: options.version ?? DEFAULT_VERSION,
        options,
        emptyInputs: this.#emptyInputs,
      },
      templates: () => [
        ...SECTIONS.map((section) => templateOf(section, options, this.#members.get(section.definition.name))),
        tenantTemplate(options),
        ...this.node.findAll().flatMap((each) => {
          const template = marksOf(each)?.template?.();
          return template ? [{ ...template, instance: each.node.path.slice(this.node.path.length + 1) }] : [];
        }),
      ],
    });

    this.#addNamespaces(options);
    collectErrors([
      ...SECTIONS.filter((section) => isOn(section, options)).map((section) => () => this.#add(section, options)),
      () => adoptEarlierTenants(this, options),
      ...(options.trustee?.tenants ?? []).map(
        ({ name }, index) =>
          () =>
            this.#addTenant(name, options, index),
      ),
      () => this.#include(options.include ?? []),
    ]);
    charts.dropEmpty();
    warnInStockApp(this, [...this.#members.values(), ...this.#tenants.values()]);
  }

  /** Undefined when it is switched off, as are the others. */
  get kuadrantOperator(): KuadrantOperator | undefined {
    return this.#members.get('kuadrant-operator');
  }

  /** The stack's own Authorino. */
  get authorino(): Authorino | undefined {
    return this.#members.get('authorino');
  }

  /** The stack's own Limitador. */
  get limitador(): Limitador | undefined {
    return this.#members.get('limitador');
  }

  /** The stack's dns-operator. */
  get dnsOperator(): DnsOperator | undefined {
    return this.#members.get('dns-operator');
  }

  /** The stack's mcp-gateway, which is off by default. */
  get mcpGateway(): McpGateway | undefined {
    return this.#members.get('mcp-gateway');
  }

  /** The stack's trustee-operator, which is off by default. */
  get trusteeOperator(): TrusteeOperator | undefined {
    return this.#members.get('trustee-operator');
  }

  /** The tenants of `trustee.tenants`, by name. */
  get tenants(): ReadonlyMap<string, TrusteeTenant> {
    return this.#tenants;
  }

  /** The chart of a phase. An object in it is applied in that phase, under `cdk8s synth` too. */
  chartFor(phase: Phase): Chart {
    return this.#charts.chart(phase);
  }

  #add(section: Section, options: StackOptions): void {
    const { name } = section.definition;
    this.#members.set(name, new section.construct(this, name, optionsOf(section, options) as never));
  }

  #addTenant(name: string, options: StackOptions, index: number): void {
    // A namesake needs an id of its own, to live until it is refused.
    const id = this.node.tryFindChild(`trustee.${name}`) ? `trustee.${name}.${index}` : `trustee.${name}`;
    this.#tenants.set(name, new TrusteeTenant(this, id, tenantOptions(options, index) as never));
  }

  /** No Pod Security label: the pods that Authorino's and Limitador's operators make would fail `restricted`. */
  #addNamespaces(options: StackOptions): void {
    const used = SECTIONS.some((section) => !section.ownNamespace && isOn(section, options));
    if (options.createNamespace === false || !(used || options.createNamespace)) return;
    const identity = { name: 'kuadrant', instance: 'kuadrant', component: 'namespace', partOf: 'kuadrant' };
    const labels = standardLabels(identity) as StringMap;
    for (const name of new Set([this.namespace, options.resourceNamespace ?? this.namespace])) {
      // These exist in every cluster, and are not ours to label.
      if (name === 'default' || name.startsWith('kube-')) continue;
      const metadata = { name, labels, annotations: KEEP_ANNOTATIONS };
      new Resource(this.chartFor(Phase.CRDS), `namespace-${name}`, { apiVersion: 'v1', kind: 'Namespace', metadata });
    }
  }

  #include(paths: readonly string[]): void {
    const add = ({ manifest, location }: LocatedManifest, index: number): void => {
      const phase = annotatedPhase(manifest, () => location) ?? phaseOfKind(manifest);
      mark(new Resource(this.chartFor(phase), `include-${index}`, manifest as ResourceProps)).location = location;
    };
    collectErrors(
      paths
        .flatMap((path) => manifestsAt(path, (empty) => this.#emptyInputs.push(empty)))
        .map((found, index) => () => add(found, index)),
    );
  }

  #emptyIncludes(): Finding[] {
    return this.#emptyInputs.map((path) => ({
      check: 'options',
      severity: 'warning',
      location: { path: this.node.path },
      field: 'include',
      message: `${path} holds no manifests`,
      remedy: 'If it is a Git submodule, check it out. If it is meant to be empty, remove it.',
    }));
  }

  #idlePeers({ networkPolicies, networkPeers = {} }: StackOptions): Finding[] {
    if (networkPolicies !== undefined || Object.keys(networkPeers).length === 0) return [];
    return [
      {
        check: 'options',
        severity: 'warning',
        location: { path: this.node.path },
        field: 'networkPeers',
        message: 'has no effect without network policies, so all traffic is still admitted',
        remedy: 'Set networkPolicies to true, or to false if you mean it.',
      },
    ];
  }

  /** Not an error, since a fleet's shared options may set a value that only some of its stacks expose. */
  #idleCustom({ custom }: StackOptions, exposed: Host['exposed']): Finding[] {
    const idle = (value: unknown, path: readonly string[]): (readonly string[])[] => {
      const below = exposed.filter((each) => path.every((key, index) => each[index] === key));
      if (value == null || below.some((each) => each.length === path.length)) return [];
      return isRecord(value) ? Object.entries(value).flatMap(([key, inner]) => idle(inner, [...path, key])) : [path];
    };
    const known = [...new Set(exposed.map((path) => fieldName(path)))].sort().join(', ');
    return idle(custom, [CUSTOM]).map((path) => ({
      check: 'options',
      severity: 'warning',
      location: { path: this.node.path },
      field: fieldName(path),
      message: 'is not exposed, so it has no effect',
      remedy: known ? `Use one of: ${known}.` : 'Remove it, or read it in an app with exposeValue.',
    }));
  }

  /** Settings of a component that is off without the user having said so are most likely a mistake. */
  #idleSections(options: StackOptions): Finding[] {
    return SECTIONS.filter((section) => {
      // Where an operator is, and what it serves, also describes one that is installed some other way.
      const { namespace: _, multiTenant: __, ...given } = optionsOf(section, options).options;
      return !isOn(section, options) && given.enabled === undefined && Object.keys(given).length > 0;
    }).map(({ path }) => ({
      check: 'options',
      severity: 'warning',
      location: { path: this.node.path },
      field: fieldName(path),
      message: 'has settings, but is off, so they have no effect',
      remedy: `Set ${fieldName([...path, 'enabled'])} to true, or to false if you mean it.`,
    }));
  }
}

function isOn(section: Section, options: StackOptions): boolean {
  return section.enabled(new Settings(options, new OptionUsage(false))) === true;
}

/** Runs every step, so that one run reports the problems of all. */
function collectErrors(steps: readonly (() => void)[]): void {
  const findings = steps.flatMap((step) => {
    try {
      step();
      return [];
    } catch (error) {
      if (error instanceof OptionsError) return error.findings;
      throw error;
    }
  });
  if (findings.length > 0) throw new OptionsError(findings);
}
