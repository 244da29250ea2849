#!/bin/sh
# embed.sh GROUP NAME=PATH... prints the C source of the table embedded_GROUP.
set -eu
group=$1
shift
echo '#include "models/base/embedded.h"'
number=0
rows=
for pair in "$@"; do
    number=$((number + 1))
    symbol=embedded_${group}_$number
    printf 'extern const char %s[];\n' "$symbol"
    printf '__asm__(".pushsection .rodata; .balign 16; %s: .incbin \\"%s\\"; .byte 0; .popsection");\n' \
        "$symbol" "${pair#*=}"
    rows="$rows{\"${pair%%=*}\", $symbol, $(wc -c <"${pair#*=}")}, "
done
echo "const struct embedded_file embedded_${group}[] = {$rows{0}};"
