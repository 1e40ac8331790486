/**
 * The constructs, the policies, the checks and the synthesizer.
 * @module cdk8s-umbrella
 */
export * from '../../src';
// The package exports this class as a constant with a more exact constructor, of which TypeDoc would show no member.
export { KuadrantStack } from '../../src/components/stack';
