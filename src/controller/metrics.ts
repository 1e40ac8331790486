import type { Condition } from './status';

const FAMILIES = {
  umbrella_leader: ['gauge', '1 on the replica that leads.'],
  umbrella_stack_condition: ['gauge', '1 while a condition of a stack is True.'],
  umbrella_reconciles_total: ['counter', 'Passes over a whole stack, by the reason that they ended with.'],
  umbrella_reconcile_seconds_total: ['counter', 'The time that those passes took.'],
  umbrella_drift_repairs_total: ['counter', 'Objects that were put back after someone changed or deleted them.'],
  process_resident_memory_bytes: ['gauge', 'The resident memory of the process.'],
} as const;

type Family = keyof typeof FAMILIES;

/** What /metrics shows. Every label is a Kubernetes name or a word of ours, so none needs escaping. */
export class Metrics {
  leads = false;
  private readonly counters = new Map<string, number>();
  private readonly conditions = new Map<string, readonly Condition[]>();

  passed(stack: string, result: string, seconds: number): void {
    this.add('umbrella_reconciles_total', `stack="${stack}",result="${result}"`, 1);
    this.add('umbrella_reconcile_seconds_total', `stack="${stack}"`, seconds);
  }

  repaired(stack: string, objects: number): void {
    this.add('umbrella_drift_repairs_total', `stack="${stack}"`, objects);
  }

  /** With no conditions, the stack is no longer shown. */
  showConditions(stack: string, conditions?: readonly Condition[]): void {
    if (conditions) this.conditions.set(stack, conditions);
    else this.conditions.delete(stack);
  }

  /** In Prometheus's text format. */
  text(): string {
    const samples = [
      `umbrella_leader ${Number(this.leads)}`,
      `process_resident_memory_bytes ${process.memoryUsage.rss()}`,
      ...[...this.counters].map((sample) => sample.join(' ')),
      ...[...this.conditions].flatMap(([stack, all]) =>
        all.map(
          ({ type, status }) =>
            `umbrella_stack_condition{stack="${stack}",type="${type}"} ${Number(status === 'True')}`,
        ),
      ),
    ];
    const lines = Object.entries(FAMILIES).flatMap(([name, [type, help]]) => [
      `# HELP ${name} ${help}`,
      `# TYPE ${name} ${type}`,
      ...samples.filter((sample) => sample.startsWith(name)),
    ]);
    return `${lines.join('\n')}\n`;
  }

  private add(family: Family, labels: string, amount: number): void {
    const series = `${family}{${labels}}`;
    this.counters.set(series, (this.counters.get(series) ?? 0) + amount);
  }
}
