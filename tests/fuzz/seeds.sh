# shellcheck shell=bash
# The inputs that fuzzing starts from. seeds_NAME writes those of a target into the current folder.

# Each argument becomes a file, with its escapes replaced.
seed() {
    local text
    for text; do
        printf '%b' "$text" >"seed-$(cksum <<<"$text" | tr ' ' -)"
    done
}

# npy TYPE_BYTE DESCR FORTRAN SHAPE DATA
npy() {
    seed "$(printf '%s\\x93NUMPY\\x01\\x00\\x56\\x00%-85s\\n%s' "$1" \
        "{'descr': '$2', 'fortran_order': $3, 'shape': ($4), }" "$5")"
}

seeds_npy() {
    local data=0123456789abcdefghijklmn
    npy '\x00' '<f4' False '2, 3' $data
    npy '\x00' '>i2' True '2L, 3L, 2L' $data
    npy '\x00' '>f8' True '1, 3' $data
    npy '\x00' '|u1' False '0, 4611686018427387904' ''
    npy '\x01' '|b1' False '' '\x01'
    npy '\x08' '<f4' False '1,' '\x00\x00\x80\x3f'
    seed '\x00\x93NUMPY\x02\x00\x33\x00\x00\x00{"descr":"<f2","fortran_order":False,"shape":(1,)}\nab'
}

seeds_text() {
    seed '\x001 2\n3 4 # note\n' '\x00\xef\xbb\xbfTitle\r\nx;y\r\n1,5;-2,25e3\r\n;;\r\n' \
        '\x07sep=,\n"1,5",nan\n-inf,65504\n' '\x06a\tb\n18446744073709551615\t1.0e1\n' \
        '\x00\xff\xfe1\x00,\x002\x00' '\x001,5\n2,25\n' '\x09#N/A\n1,234.5\n' '\x081e-40\n3.3e38\n'
}

seeds_pfm() {
    seed 'Pf\n2 2\n-1.0\n0123456789abcdef' 'PF\r\n1 1\r\n1e0\r\n0123456789ab'
}

seeds_ply() {
    local xyz='property float x\nproperty float y\nproperty float z\n'
    local list='property list uchar int vertex_indices\n' bytes=${xyz//float/char}
    seed "ply\nformat ascii 1.0\nelement vertex 5\n${xyz}element face 2\n${list}end_header
0 0 0\n2 0 0\n2 2 0\n1 0.5 0\n0 2 0\n3 0 1 2\n5 0 1 2 3 4\n" \
        "ply\nformat binary_big_endian 1.0\nelement tristrips 1\n${list/int/char}element vertex 3
${bytes}property double w\nend_header\n\x05\x00\x01\x02\xff\x01abc01234567bca01234567cab01234567" \
        "ply\nformat binary_little_endian 1.0\nelement vertex 2\n${xyz}element face 1
${list/int/uchar}end_header\n0123456789abcdefghijklmn\x04\x00\x01\x00\x01"
}

seeds_obj() {
    seed '# a\nv 0 0 0\n v 1 .5 0 1\r\nv 0 1e2 \\\n0\nvt 0 0\nf 1/1 2//1 -1 1 # b\n'
}

# One of COLMAP's binary numbers: a small whole one of that many bytes, or doubles of 0, 1 or 2.
whole() {
    printf '\\x%02x' "$2"
    for ((byte = 1; byte < $1; byte++)); do printf '\\x00'; done
}

reals() {
    local value high=('\x00\x00' '\xf0\x3f' '\x00\x40')
    for value; do printf '%s' "$(whole 6 0)${high[value]}"; done
}

seeds_cameras() {
    local next='\n====\n' i lens images='' points='' lines='' k='4 0 2 0 4 2 0 0 1'
    lens=$(whole 8 1)$(whole 4 1)$(whole 4 1)$(whole 8 4)$(whole 8 4)$(reals 2 2 2 2)
    for i in 1 2; do
        images+="$(whole 4 $i)$(reals 1 0 0 0 $i 0 2)$(whole 4 1)$i.png\\x00$(whole 8 0)"
    done
    for i in {0..7}; do
        points+=$(whole 8 "$i")$(reals $((i % 2)) $((i % 3)) 2)rgb$(reals 1)$(whole 8 2)
        points+=$(whole 8 1)$(whole 8 2)
        lines+="$i 0.$i 0 1$i 0 0 0 1 1 0 2 0\n"
    done
    seed "binary\n$lens$next$(whole 8 2)$images$next$(whole 8 8)$points" \
        "text\n# a\n1 PINHOLE 4 4 4 4 2 2\n2 SIMPLE_RADIAL 4 4 4 2 2 0${next}1 1 0 0 0 0 0 0 1 a
1 2 -1\n2 1 0 0.1 0 -1 0 0 2 b\n$next$lines" \
        "par\n2\na $k 1 0 0 0 1 0 0 0 1 0 0 5\nb $k 0.8 0 0.6 0 1 0 -0.6 0 0.8 0 0 5\n" \
        'cam0=[1 0 2; 0 1 2; 0 0 1]\nwidth=4\nheight = 4\nndisp=2\n'
}

seeds_job() {
    cp "$1"/examples/*.json .
    seed '{"schema": 1, "file": ["a.cl"], "include": "i", "options": "-w", "lanes": 8, "atol": 0,
"defines": {"N": "(M+1u)*2%7", "M": "1.5K"}, "args": {"n": "0x10", "b": true}, "tests": [{"name": "t",
"save": {"x": "x.npy"}, "sweep": {"S": [1, 2]}, "buffers": {"x": "u8[Nx4,M/2]=1,2,3,4"},
"steps": [{"kernel": "k", "global": [["N"], 1e3], "local": "N-1", "args": {"y": [7]}}]}]}'
}

seeds_report() {
    cp "$1"/tests/bench/released/*.json .
    # These have a result or a probe to a line. A seed keeps three of them, and each list's last.
    local file first
    for file in "$1"/docs/reports/h200-*.json; do
        for first in {6..24..3}; do
            sed -E "$first,+2b; /^\{\"name\".*,$/d" "$file" >"$first-${file##*/}"
        done
    done
}

seeds_includes() {
    local next='\n====\n'
    seed "\xef\xbb\xbf#include \"a.h\"\n/* a\n*/ # /**/ include <b.h> // c\n#if 0\n#include \"none\"
#else\nchar c = '\"', *s = \"/*\"; \\\\\r\n#endif$next#pragma once\n#include \"b.h\"$next#include \"a.h\"
$next<kernel>:30:2: error: no" '#include "lib/base.cl"\n#line 7 "x"\n'
}

seeds_tuning() {
    seed '{"schema": 1, "device": {"name": "d", "platform": "p", "driver": "1", "compute_units": 2,
"path": "portable", "schedule": "gpu", "lanes": 1}, "parameters": {"a.b": 8, "c": 1}, "checksum": "0"}' \
        'a.b=8,sort.c=1'
}
