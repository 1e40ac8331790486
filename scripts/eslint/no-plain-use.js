// An ESLint rule. It reports JavaScript's own operators on a value that may be deferred: see src/values/index.ts.

/** The kinds of `Expr` that a type may be. */
function deferredIn(type) {
  if (type.isUnionOrIntersection()) return type.types.flatMap(deferredIn);
  if (type.isTypeParameter()) return type.getConstraint() ? deferredIn(type.getConstraint()) : [];
  return type.getSymbol()?.name === 'Deferred' ? [type] : [];
}

/** Comparing with one of these asks what is known at synthesis, which is how a component skips needless work. */
const isShortcut = (node) => node.name === 'undefined' || typeof node.value === 'boolean';

const CONVERSIONS = ['Boolean', 'Number', 'String'];

module.exports = {
  meta: {
    type: 'problem',
    schema: [],
    messages: { plain: 'In a Helm chart this value is not known until the install. Use {{instead}} from src/values.' },
  },
  create(context) {
    const { getTypeAtLocation, program } = context.sourceCode.parserServices;
    const checker = program.getTypeChecker();
    const mayComeToUnset = (expr) =>
      checker.isTypeAssignableTo(checker.getUndefinedType(), checker.getTypeArguments(expr)[0]);
    const check = (node, instead, matters = () => true) => {
      if (!node || !deferredIn(getTypeAtLocation(node)).some(matters)) return;
      context.report({ node, messageId: 'plain', data: { instead } });
    };
    return {
      'IfStatement, ConditionalExpression, WhileStatement, DoWhileStatement, ForStatement': ({ test }) =>
        check(test, 'when()'),
      SwitchStatement: ({ discriminant }) => check(discriminant, 'when() and eq()'),
      'LogicalExpression[operator="&&"]': ({ left }) => check(left, 'and() or when()'),
      'LogicalExpression[operator="||"]': ({ left }) => check(left, 'or() or orElse()'),
      'LogicalExpression[operator="??"]': ({ left }) => check(left, 'orElse()', mayComeToUnset),
      'AssignmentExpression[operator!="="]': ({ operator, left, right }) => {
        check(left, 'a function');
        if (operator === '+=') check(right, 'text`...` or add()');
      },
      'UnaryExpression[operator="!"]': ({ argument }) => check(argument, 'not()'),
      ':not(TaggedTemplateExpression) > TemplateLiteral': ({ expressions }) =>
        expressions.forEach((part) => check(part, 'text`...`')),
      BinaryExpression({ operator, left, right }) {
        if (operator === 'instanceof' || operator === 'in' || isShortcut(left) || isShortcut(right)) return;
        for (const side of [left, right]) check(side, /^[=!]=/.test(operator) ? 'eq()' : 'text`...`, add() or gt()');
      },
      CallExpression: ({ callee, arguments: [first] }) => {
        if (CONVERSIONS.includes(callee.name)) check(first, 'isSet() or text`...`');
      },
    };
  },
};
