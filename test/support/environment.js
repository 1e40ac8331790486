const { runInContext } = require('node:vm');
const { TestEnvironment } = require('jest-environment-node');

const BUILT_INS = 'Array Boolean JSON Map Math Number Object Reflect RegExp Set String Symbol WeakMap WeakSet';

/** Jest's Node environment, in which the language's built-ins are variables. */
module.exports = class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    // In jest's sandbox each read of a global calls into Node, which costs more than most of our functions do.
    runInContext(`const { ${BUILT_INS.split(' ').join(', ')} } = globalThis;`, this.context);
  }
};
