#!/bin/sh
# Stands on PATH for corepack, and for the package manager that a repository's packageManager names.
name=${0##*/}
beyond=$(printf %s "$PATH" | tr : '\n' | grep -vxF "${0%/*}" | tr '\n' :)
corepack=$(PATH=${beyond%:} && command -v corepack)
installed=$(PATH=${beyond%:} && command -v "$name")

if [ "$name" = corepack ]; then
	# Corepack would link into a folder that is read-only, and this script already does the links' job.
	case "$*" in
	*--install-directory*) ;;
	enable | "enable "*) exit 0 ;;
	esac
elif [ -n "$corepack" ]; then
	if [ -z "$installed" ] || [ "$name" = pnpx ] || "$corepack" "$name" --version >/dev/null </dev/null; then
		exec "$corepack" "$name" "$@"
	fi
	echo "Corepack cannot provide the version in packageManager, so $installed is used." >&2
fi
[ -n "$installed" ] && exec "$installed" "$@"
echo "$name: package.json has a packageManager, but this Computer has no Corepack, which Node.js 25 and later, and some systems' packages, leave out." \
	"Its operator can add it with: npm install --global corepack" >&2
exit 127
