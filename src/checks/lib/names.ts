const LABEL = /^[a-z\d]([-a-z\d]*[a-z\d])?$/;
const NAME_PART = /^[A-Za-z\d]([-\w.]*[A-Za-z\d])?$/;

/** An RFC 1123 label, as a namespace's name must be. */
export const isDnsLabel = (text: string): boolean => text.length <= 63 && LABEL.test(text);

/** An RFC 1123 subdomain, as most objects' names must be. */
export const isDnsSubdomain = (text: string): boolean =>
  text.length <= 253 && (LABEL.test(text) || text.split('.').every((part) => LABEL.test(part)));

export const isLabelValue = (text: string): boolean => text === '' || (text.length <= 63 && NAME_PART.test(text));

/** The key of a label or annotation, or a finalizer. */
export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
}

/** A name's prefix as Kubernetes validates it: a final dash, and the character before it, become a letter. */
export const asName = (prefix: string): string => prefix.replace(/.-$/s, 'a');
