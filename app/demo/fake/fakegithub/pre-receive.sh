#!/bin/sh
# GitHub's rules for a push by an App. The server sets the variables, and
# reports what is written to REASON_FILE as the reason for the refusal.
refuse() {
	printf '%s' "$1" >"$REASON_FILE"
	exit 1
}

# A workflow file needs no permission if the tip of some branch has it with the same content.
unknown_workflow() {
	git ls-tree -r "$1" -- .github/workflows | while read -r _ _ blob file; do
		git for-each-ref --format="%(objectname):$file" refs/heads | git cat-file --batch-check | grep -q "^$blob " || {
			printf '%s' "$file"
			break
		}
	done
}

while read -r _ new ref; do
	case " $PROTECTED " in *" ${ref#refs/heads/} "*)
		printf 'error: GH006: Protected branch update failed for %s.\n\n- Changes must be made through a pull request.\n' "$ref" >&2
		refuse "protected branch hook declined"
		;;
	esac
	case " $QUEUED " in *" ${ref#refs/heads/} "*)
		printf 'error: GH006: Protected branch update failed for %s.\n\n- A pull request for this branch has been added to a merge queue. Branches that\n  are queued for merging cannot be updated.\n' "$ref" >&2
		refuse "protected branch hook declined"
		;;
	esac
	if [ -n "$REFUSAL_REASON" ]; then
		printf '%s\n' "$REFUSAL_SAID" >&2
		refuse "$REFUSAL_REASON"
	fi
	case $new in *[!0]*) ;; *) continue ;; esac
	if [ "$MAY_WRITE_WORKFLOWS" != true ]; then
		file=$(git log --full-history -c --format= --name-only "$new" --not --branches -- .github/workflows | sed -n '/./{p;q;}')
		file=${file:-$(unknown_workflow "$new")}
		if [ -n "$file" ]; then
			refuse "refusing to allow a GitHub App to create or update workflow \`$file\` without \`workflows\` permission"
		fi
	fi
done
exit 0
