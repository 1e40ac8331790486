// cel-js ships only as an ES module, which jest cannot require. The build replaces this file with a CommonJS bundle.
export { Environment } from '@marcbachmann/cel-js';
