# The least that a script hook does: one jq call and one pattern.
command=$(jq -r '.tool_input.command // empty')
if [[ $command =~ (rm\ -rf|git\ reset\ --hard|DROP\ TABLE) ]]; then
  echo "Refused: $command" >&2
  exit 2
fi
