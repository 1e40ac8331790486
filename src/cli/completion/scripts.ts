/**
 * Each script asks the command what may come next, so a saved script stays right when the package is upgraded. When the
 * command offers nothing, the shell completes a file's name.
 */
export const SCRIPTS = {
  bash: `_umbrella() {
  local word
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do COMPREPLY+=("$word"); done < <(
    umbrella completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null
  )
}
complete -o default -F _umbrella umbrella
`,
  zsh: `#compdef umbrella
_umbrella() {
  local -a found
  found=(\${(f)"$(umbrella completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe umbrella found; else compset -P '--*='; _files; fi
}
if [[ $funcstack[1] == _umbrella ]]; then _umbrella; else compdef _umbrella umbrella; fi
`,
  fish: `function __umbrella_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  set -l found (umbrella completion fish -- $words[2..] "$current" 2>/dev/null)
  if set -q found[1]
    printf '%s\\n' $found
  else
    __fish_complete_path "$current"
  end
end
complete -c umbrella -f -a '(__umbrella_complete)'
`,
} as const;

export type Shell = keyof typeof SCRIPTS;
