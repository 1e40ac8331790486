import { isRecord } from '../../core/manifest';

/** An expression, among data that is otherwise written as it is. */
export class Code {
  constructor(readonly text: string) {}
}

/** Line breaks that a template would turn into others, and characters that cannot be seen. */
const NOT_FOR_TEMPLATE = /[^\P{C}\n\t]|[\u2028\u2029]/u;

/** Data as TypeScript, on one line for the formatter to break. Text of several lines stays readable, as a template. */
export function literal(value: unknown): string {
  if (value instanceof Code) return value.text;
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (isRecord(value)) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return `{ ${fields.map(([key, field]) => `${keyOf(key)}: ${literal(field)}`).join(', ')} }`;
  }
  const isLines = typeof value === 'string' && value.trim().includes('\n') && !NOT_FOR_TEMPLATE.test(value);
  return isLines ? `\`${value.replace(/[\\`]|\$(?=\{)/g, '\\$&')}\`` : JSON.stringify(value);
}

/** Written plainly, `__proto__` would set the prototype. */
const keyOf = (key: string): string => (key === '__proto__' ? '["__proto__"]' : JSON.stringify(key));
