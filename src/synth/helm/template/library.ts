import { QUANTITY_UNITS } from '../../../values/operations';

const UNITS = Object.entries(QUANTITY_UNITS).map(([suffix, size]) => `"${suffix}" ${size.toExponential()}`);

/** Helpers for what Helm has no function for. A chart gets those that it uses. */
export const LIBRARY = {
  text: {
    about: 'A scalar as text. Helm reads every number as a float, which would print with an exponent.',
    body: `{{- if kindIs "float64" . }}{{ toJson . }}{{ else if ne . nil }}{{ . }}{{ end }}`,
  },
  quantity: {
    about: 'Takes a quantity, such as 1.5Gi, and a unit. Gives the whole number of those units, rounded up.',
    body: `{{- $sizes := dict ${UNITS.join(' ')} }}
{{- $amount := first . | default 0 | toString }}
{{- $suffix := regexFind "[A-Za-z]*$" $amount }}
{{- $size := mulf (trimSuffix $suffix $amount | float64) (index $sizes $suffix | default 1) }}
{{- max 0 (subf (divf $size (index $sizes (last .))) 1e-7 | ceil) }}`,
  },
  merge: {
    about: "A list of maps as one, in JSON. Unlike with Helm's merge, a later false, 0 or map replaces a value whole.",
    body: `{{- $result := dict }}
{{- range $map := . }}
{{- range $key, $value := $map }}
{{- if ne $value nil }}{{ $_ := set $result $key $value }}{{ end }}
{{- end }}
{{- end }}
{{- toJson $result }}`,
  },
  override: {
    about: 'Two lists of named things as one, in JSON. The second replaces namesakes in the first.',
    body: `{{- $extra := last . | default list }}
{{- $names := list }}
{{- range $extra }}{{ $names = append $names .name }}{{ end }}
{{- $result := list }}
{{- range first . }}
{{- if not (has .name $names) }}{{ $result = append $result . }}{{ end }}
{{- end }}
{{- concat $result $extra | default list | toJson }}`,
  },
} as const;

export type LibraryName = keyof typeof LIBRARY;
