#!/bin/sh
# licenses.sh FILE... prints the licence notices for these files of node_modules, which the binary embeds.
set -eu
echo "The program sortie contains files of the packages below. Each is followed by its licence notices."
package_of() { sed -E 's,^((@[^/]+/)?[^/]+)/.*,\1,'; }
for package in $(printf '%s\n' "$@" | package_of | sort -u); do
    folder=node_modules/$package
    printf '\n======== %s %s ========\n\n' "$package" "$(node -p "require('./$folder/package.json').version")"
    cat "$folder"/LICENSE* # without one, the build fails
    # A bundle lists the packages inside it in a file beside it.
    for notice in "$folder"/NOTICE* $(printf 'node_modules/%s.LICENSE.txt\n' "$@" | grep "^$folder/"); do
        [ ! -f "$notice" ] || { echo && cat "$notice"; }
    done
done
