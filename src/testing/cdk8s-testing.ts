import { Testing } from 'cdk8s';
import { marksOf } from '../tree/marks';
import { manifestsBelow } from './selection';

/**
 * Has cdk8s's `Testing.synth` give all of a stack's objects. It asks a chart only for the objects that are directly in
 * it, and a stack keeps its own in a chart for each phase. Overriding the stack's `toJson` would be wrong: `app.synth()`
 * and other tools call that on every chart, and would emit each object twice.
 */
export function extendTestingSynth(): void {
  const { synth } = Testing;
  Testing.synth = (chart) => (marksOf(chart)?.stack ? manifestsBelow(chart) : synth.call(Testing, chart));
}
