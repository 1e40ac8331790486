import { Counter, Gauge, Registry } from 'prom-client';
import { type Condition, CONDITIONS } from './status';

/** What /metrics shows. */
export class Metrics {
  private readonly registry = new Registry();
  readonly leader = new Gauge(this.family('umbrella_leader', '1 on the replica that leads.'));
  private readonly conditions = new Gauge(
    this.family('umbrella_stack_condition', '1 while a condition of a stack is True.', 'stack', 'type'),
  );
  private readonly passes = new Counter(
    this.family('umbrella_reconciles_total', 'Passes over a whole stack, by their final reason.', 'stack', 'result'),
  );
  private readonly seconds = new Counter(
    this.family('umbrella_reconcile_seconds_total', 'The time that passes over a whole stack took.', 'stack'),
  );
  private readonly repairs = new Counter(
    this.family('umbrella_drift_repairs_total', 'Objects put back after someone changed or deleted them.', 'stack'),
  );
  // The library's default metrics would sample the event loop every 10 ms, also at rest.
  private readonly memory = new Gauge(this.family('process_resident_memory_bytes', 'The memory in use.'));

  passed(stack: string, result: string, seconds: number): void {
    this.passes.inc({ stack, result });
    this.seconds.inc({ stack }, seconds);
  }

  repaired(stack: string, objects: number): void {
    this.repairs.inc({ stack }, objects);
  }

  /** With no conditions, the stack is no longer shown. */
  showConditions(stack: string, conditions: readonly Condition[] = []): void {
    for (const type of CONDITIONS) this.conditions.remove({ stack, type });
    for (const { type, status } of conditions) this.conditions.set({ stack, type }, Number(status === 'True'));
  }

  text(): Promise<string> {
    this.memory.set(process.memoryUsage.rss());
    return this.registry.metrics();
  }

  private family(name: string, help: string, ...labelNames: string[]) {
    return { name, help, labelNames, registers: [this.registry] };
  }
}
