import { QUANTITY_UNITS } from '../../../values/operations';

const UNITS = Object.entries(QUANTITY_UNITS).map(([suffix, size]) => `"${suffix}" ${size.toExponential()}`);

/** Writes `$text` with an escape for each character that JSON leaves as it is and that YAML forbids. */
const WRITE_ESCAPED = `{{- range concat (untilStep 127 160 1) (list 65279 65534 65535) }}
{{- $text = replace (printf "%c" .) (printf "\\\\u%04x" .) $text }}
{{- end }}
{{- $text }}`;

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
  escapedJson: {
    about: 'Any value as JSON that is also YAML, whatever characters it holds.',
    body: `{{- $text := toJson . }}\n${WRITE_ESCAPED}`,
  },
  escapedYaml: {
    about: 'A map or list as YAML, with each entry in JSON. It stands in for toYaml, which loses some characters.',
    body: `{{- $lines := list }}
{{- range $key, $value := . }}
{{- $lines = append $lines (printf "%s %s" (kindIs "map" $ | ternary (print (toJson $key) ":") "-") (toJson $value)) }}
{{- end }}
{{- $text := join "\\n" $lines | default (toJson .) }}
${WRITE_ESCAPED}`,
  },
} as const;

export type LibraryName = keyof typeof LIBRARY;
