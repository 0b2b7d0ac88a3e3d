#!/bin/sh
# GitHub's rules for a push by an App. The server sets the variables, and
# reports what is written to REASON_FILE as the reason for the refusal.
refuse() {
	printf '%s' "$1" >"$REASON_FILE"
	exit 1
}

while read -r _ new ref; do
	case " $PROTECTED " in *" ${ref#refs/heads/} "*)
		printf 'error: GH006: Protected branch update failed for %s.\n\n- Changes must be made through a pull request.\n' "$ref" >&2
		refuse "protected branch hook declined"
		;;
	esac
	if [ -n "$BROKEN_RULE" ]; then
		printf 'error: GH013: Repository rule violations found for %s.\n\n- %s\n' "$ref" "$BROKEN_RULE" >&2
		refuse "push declined due to repository rule violations"
	fi
	case $new in *[!0]*) ;; *) continue ;; esac
	if [ "$MAY_WRITE_WORKFLOWS" != true ]; then
		file=$(git log --full-history -c --format= --name-only "$new" --not --branches -- .github/workflows | sed -n '/./{p;q;}')
		if [ -n "$file" ]; then
			refuse "refusing to allow a GitHub App to create or update workflow \`$file\` without \`workflows\` permission"
		fi
	fi
done
exit 0
