/**
 * What a test of a stack asserts on. Import it from `cdk8s-umbrella/testing`.
 * @module testing
 */
export * from '../../src/testing';
