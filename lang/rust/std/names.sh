#!/bin/sh
# Writes names.txt: the names of the real standard library's stable methods, by
# type. Usage: names.sh "$(rustc --print sysroot)/lib/rustlib/src/rust/library"
set -eu
{
    echo '# The methods of the standard library, by type, with :: before those without self. Written by names.sh.'
    find "$1/core/src" "$1/alloc/src" "$1/std/src" -name '*.rs' ! -name tests.rs ! -path '*/sys/*' ! -path '*/intrinsics/*' |
        xargs awk '
        function merged(name) {
            if (name ~ /^([iuf][0-9]+|[iu]size)$/) return "Number"
            if (name ~ /^Range/) return "Range"
            if (name == "BTreeMap") return "HashMap"
            if (name == "BTreeSet") return "HashSet"
            if (name == "LinkedList") return "VecDeque"
            return name
        }
        FNR == 1 { owner = FILENAME ~ /num\/u?int_macros/ ? "Number" : "other" }
        /^(pub )?(const |unsafe )*trait / { match($0, /trait [A-Za-z0-9]+/); owner = "trait." substr($0, RSTART + 6, RLENGTH - 6) }
        /^impl/ {
            head = $0
            while (gsub(/<[^<>]*>/, "", head)) {}
            sub(/^impl +/, "", head)
            if (head ~ / for /) owner = "other"
            else if (head ~ /^\[.*;/) owner = "Array"
            else if (head ~ /^\[/) owner = "Slice"
            else if (head ~ /^\*/) owner = "Pointer"
            else owner = match(head, /^[A-Za-z0-9]+/) ? merged(substr(head, 1, RLENGTH)) : "other"
        }
        /#\[unstable/ { unstable = 1 }
        /^ +(pub )?(const |unsafe )*fn [a-z]/ {
            if (!unstable && ($1 == "pub" || owner ~ /^trait/) && match($0, /fn [a-z0-9_]+/))
                print owner, ($0 ~ /self|\($/ ? "" : "::") substr($0, RSTART + 3, RLENGTH - 3)
        }
        /^ *(pub |impl|fn |const |unsafe |type )/ { unstable = 0 }' |
        LC_ALL=C sort -u |
        awk '$1 != owner { printf "%s%s:", (NR > 1 ? " .\n" : ""), $1; owner = $1 } { printf " %s", $2 } END { print " ." }'
} >"$(dirname "$0")/names.txt"
