/** Orders texts, for `sort`. Not localeCompare, whose result depends on the machine. */
export const compare = (a = '', b = ''): number => (a < b ? -1 : a > b ? 1 : 0);
