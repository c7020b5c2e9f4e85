#!/usr/bin/env bash
# Uses the command as a person would.
set -uo pipefail

digits=testdata/digits
inputs=testdata/inputs
models=testdata/models
toolbox=$models/toolbox.ptl
scratch=$TEST_TMPDIR
failures=0

# expect STATUS TEXT ARGUMENT...: the command exits so, and prints the text.
expect() {
  local status=$1 text=$2 output
  shift 2
  output=$(tools/mrt/mrt "$@" 2>&1)
  if [[ $? != "$status" || $output != *"$text"* || $output == *$'\e'* ]]; then
    printf 'mrt %s\nshould exit with %s and print "%s", but printed\n%s\n\n' "$*" "$status" "$text" "$output"
    ((++failures))
  fi
}

check() {
  "$@" || { echo "failed: ${*:1:3}" && ((++failures)); }
}

# Pictures and labels.
classify=(run "$digits/digits.ptl" "$digits/seven.png" --top 1)
expect 0 "  seven" "${classify[@]}" --labels $digits/labels.txt
expect 0 "  seven" "${classify[@]}" --labels $digits/labels.txt --gray --resize 40 --crop 38x40
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' $digits/labels.txt && echo; } >"$scratch/windows.txt"
expect 0 "  seven" "${classify[@]}" --labels "$scratch/windows.txt"
head -3 $digits/labels.txt >"$scratch/short.txt"
expect 1 "has 3 lines, but the model scores 10" "${classify[@]}" --labels "$scratch/short.txt"
expect 0 "float32[1, 3, 32, 16]" run $toolbox $models/sideways.jpg --method echo
expect 1 "2 values for a picture of 3 channels" "${classify[@]}" --mean 1,2

# Each Exif turn, and BMP, gives the very numbers that PIL and torchvision do.
echo=(run "$toolbox" --method echo)
expect 0 "" "${echo[@]}" $inputs/prepared.npz --output "$scratch/prepared.json"
for picture in "$inputs"/*.{png,bmp}; do
  expect 0 "" "${echo[@]}" "$picture" --resize 7 --crop 5 --mean .485,.456,.406 --std .229,.224,.225 \
    --output "$scratch/picture.json"
  name=$(basename "${picture%.*}")
  check grep -qF "\"$name\":$(<"$scratch/picture.json")" "$scratch/prepared.json"
done
head -c 1000 $inputs/colors.bmp >"$scratch/cut.bmp"
expect 1 "cut short" "${echo[@]}" "$scratch/cut.bmp"

# Sound, archives of arrays, and pipes.
expect 0 "" "${echo[@]}" $inputs/stereo.wav --output "$scratch/o.JSON"
check [ "$(<"$scratch/o.JSON")" = "[[0.0,0.5,-0.25],[-1.0,0.25,0.0]]" ]
expect 0 "float32[2, 3]" run $toolbox "$scratch/o.JSON"
expect 0 "float32[2] [6, 12]" run $toolbox $inputs/single.npz
expect 0 "float32[2] [9, 18]" run $toolbox --inputs $inputs/by_position.npz
expect 0 "float32[2] [7, 13]" run $toolbox --inputs $inputs/by_name.npz
expect 1 "holds 2 items (shift, x)" run $toolbox $inputs/by_name.npz
expect 1 'astype("float32")' run $models/convnet.ptl $inputs/float64.npy
expect 0 "float32[2, 3]" run $toolbox - <$inputs/stereo.wav
expect 0 "float32[2] [6, 12]" run $toolbox x=- <<<"[1, 2.0]"
expect 0 "float32[2] [6, 12]" run <(cat $toolbox) <(cat $inputs/single.npz)
expect 0 '"loads": true' info - --json < <(cat $toolbox)
expect 1 "standard input: the file is empty" run $toolbox - </dev/null

# An output's extension names its format.
expect 0 "" run $toolbox 1 --output "$scratch/O.NPY"
check grep -q NUMPY "$scratch/O.NPY"
expect 1 "JSON has no inf" run $toolbox inf --output "$scratch/o.json"
expect 2 ".pt, .npy or .json" run $toolbox 1 --output "$scratch/o.csv"

# Exported programs.
exported=testdata/exported/2.14.1
expect 0 "forward(picture: Tensor, word: Tensor) -> Tensor" info $exported/layers.pt2
expect 0 "aten::conv2d" ops $exported/layers.pt2
expect 0 "median_ms" bench $exported/layers.pt2 --iter 1 --json
expect 0 '"count": 6' run $exported/structured.pt2 --bundled-input 0
expect 0 "float32[3]" run $exported/programs.pt2 --method decode places=[2] "x=[[1.0, 2, 3]]"
expect 1 "places must be int64[1]" run $exported/programs.pt2 --method decode "[[1.0, 2, 3]]" [2.0]
expect 0 "" convert $exported/structured.pt2 --output "$scratch/structured.mrt"
expect 0 "score" run "$scratch/structured.mrt" --bundled-input 0

# Literals, files and bundled inputs.
expect 0 "float32[2] [6, 12]" run $toolbox "[1, 2.0]"
expect 0 "float32[2] [-4, -7]" run $toolbox "[1, 2]" -1 -1
expect 0 "([2.5, 3.5], True)" run $toolbox a --method lookup
expect 0 '{"k": [1, None]}' run $toolbox '{"k": [1, null]}' --method echo
expect 0 "float32[2] [35, 65]" run $toolbox --bundled-input 0
expect 0 "" run $toolbox $models/fortran.npy --output "$scratch/out.npy"
expect 0 "[108, 144, 180]]" run $toolbox "$scratch/out.npy"
expect 0 "" run $models/convnet.ptl --inputs $models/convnet.inputs.pt --output "$scratch/out.pt"
expect 0 "float32[2, 5]" run $toolbox "$scratch/out.pt" --method echo

# Refusals.
: >"$scratch/empty"
head -c 3000 $toolbox >"$scratch/cut"
head -c 100 $digits/seven.png >"$scratch/cut.png"
expect 1 "cannot open absent.ptl" run absent.ptl
expect 1 "the file is empty" run "$scratch/empty"
expect 1 "cut short" run "$scratch/cut"
expect 1 "cut.png: the picture is damaged" run $toolbox "$scratch/cut.png"
expect 1 "torch.jit.script" run $models/checkpoint.pt
expect 1 "the argument x is missing" run $toolbox
expect 1 "too many arguments" run $toolbox 1 2 3 4
expect 1 "in lists of equal length" run $toolbox "[[1], [2, 3]]"
expect 1 "but its shape is [3, 1, 1]" run $models/convnet.ptl "[[[1.0]], [[2]], [[3]]]"
expect 1 "int64[1, 3, 1, 1]" run $models/convnet.ptl "[[[[1]], [[2]], [[3]]]]"
expect 1 "float32[1, 1, 64, 64]" run $models/convnet.ptl $digits/seven.png --gray
expect 1 "time limit" run $toolbox 9000000000000000000 --method count --timeout 0.05
expect 1 "cannot write" run $toolbox 1 --output "$scratch/absent/out.pt"
expect 1 "memory budget of 100 bytes" run $models/convnet.ptl --limit call-depth=9 --limit session-memory=100 --inputs $models/convnet.inputs.pt
expect 2 "session-memory" run $toolbox --limit call-depth=9 --limit memory=100
expect 2 "required" run
expect 2 "--tpo" run $toolbox 1 --tpo 3
expect 2 "--threads" run $toolbox --threads 0

# bench, info and ops.
for key in load_ms first_run_ms median_ms peak_rss_bytes; do expect 0 "\"$key\": " bench $toolbox --json; done
expect 0 "mrt::conv2d" bench --model=$models/convnet.ptl --input_dims=1,3,8,8 --input_type=float \
  --input_memory_format=channels_last --iter=2 --profile --trace "$scratch/trace.json"
grep -q '"traceEvents".*"mrt::linear"' "$scratch/trace.json" || ((++failures))
check grep -q '"layer":"head.2"' "$scratch/trace.json"
convnet=("$models/convnet.ptl" --inputs "$models/convnet.inputs.pt")
expect 0 "branch.{0, 3}  float32[" bench "${convnet[@]}" --iter 1 --profile
expect 0 "head.2: mrt::linear(float32[" bench "${convnet[@]}" --iter 1 --graph
expect 0 '"gflops": ' bench "${convnet[@]}" --iter 1 --profile --json
expect 0 "# stem.0 to stem.2" info $models/convnet.pt --graph forward
expect 0 "float32   branch.3" info $models/convnet.ptl
expect 0 "" convert $models/layers.ptl --output "$scratch/int4.mrt" --weights int4
expect 0 "%  int4 " info "$scratch/int4.mrt"
expect 0 "first layer that diverges" compare $models/layers.ptl "$scratch/int4.mrt" --inputs $models/layers.inputs.pt
expect 0 '"layer": "embed"' info $exported/layers.pt2 --json

# compare. The copy's last layer has a name that would be markup, and would drive a terminal.
expect 0 "" convert $models/convnet.ptl --output "$scratch/convnet.mrt"
expect 0 "results agree" compare "${convnet[@]}" "$scratch/convnet.mrt"
expect 0 '"first_divergence": null' compare $exported/layers.pt2 $exported/layers.core.pt2 --json
expect 0 "results agree" compare $models/bindings.ptl $models/bindings.ptl "[1.0]" --method scribble
expect 0 "head.2  mrt::linear" compare "${convnet[@]}" $models/convnet.opt.ptl --disable-pass fold_affine
expect 2 "OTHER" compare $toolbox
LC_ALL=C sed 's/head\.2/<b>\x1b[J/g' "$scratch/convnet.mrt" >"$scratch/odd.mrt"
odd=("$scratch/odd.mrt" --inputs "$models/convnet.inputs.pt")
expect 0 '<b>\x1b[J' compare "${odd[@]}" "$scratch/odd.mrt"
expect 0 '<b>\x1b[J' info "$scratch/odd.mrt"
expect 0 '<b>\x1b[J' info "$scratch/odd.mrt" --graph forward
expect 0 '<b>\u001b[J' bench "${odd[@]}" --iter 1 --graph --json
expect 0 '<b>\x1b[J' bench "${odd[@]}" --iter 1 --profile --report "$scratch/page.html"
check grep -qF '<td>&#60;b&#62;\x1b[J <small>' "$scratch/page.html"

# The report.
cp $toolbox "$scratch/<b>.ptl"
expect 0 "median" bench "$scratch/<b>.ptl" --method echo '"a"' --iter 2 --report "$scratch/page.html"
check grep -q '<h1>.*&#60;b&#62;.ptl: echo</h1>' "$scratch/page.html"
expect 0 "median" bench $toolbox a --method lookup --report "$scratch/page.html"
check grep -q '<small>.*&#34;a&#34;' "$scratch/page.html"
expect 1 "no key" bench $toolbox c --method lookup --report "$scratch/absent.html"
check test ! -e "$scratch/absent.html"
expect 0 "median" bench $toolbox $inputs/float64.npy 400 --method iterate --report "$scratch/page.html"
check grep -q 'highest of [0-9]* steps' "$scratch/page.html"
check grep -q '<td>mrt::compose[^<]*<td>400<td>' "$scratch/page.html"
expect 0 "forward(x: Tensor, scale: float = 2.0, shift: Optional[int] = None) -> Tensor" info $toolbox
expect 0 '"odd\u001b[2J": "a \"quoted\"\nline"' info $toolbox --json
expect 0 "no: $models/custom.ptl: this build of mrt lacks" info $models/custom.ptl
expect 0 "example::unused  (not in this build)" ops --model=$models/custom.ptl --output="$scratch/ops.yaml"
[[ $(<"$scratch/ops.yaml") == $'- aten::add.Tensor\n- example::halves\n- example::scale\n- example::unused' ]] || ((++failures))

expect 0 "yes, but forward always fails: " info $inputs/failing.pt
expect 0 '"forward_error": "it raises' info $inputs/failing.pt --json
expect 0 '"forward_error": null' info $toolbox --json

# A model that was saved in training mode.
expect 0 "mrt: warning: " run $models/settings.pt "[1.0, 2]"
check test -z "$(tools/mrt/mrt info $models/settings.pt --json 2>&1 >/dev/null)"
expect 0 '"warnings": []' info $models/settings.pt --eval --json
expect 0 "float32[2] [2, 4]" run $models/settings.pt "[1.0, 2]" --eval
expect 0 "" info $models/settings.pt --keep-attribute name --keep-attribute steps
expect 1 "absent" run $models/settings.pt 1 --keep-attribute absent

# convert.
mrt=$scratch/toolbox.mrt
expect 0 "Wrote $mrt: " convert $toolbox --output "$mrt" --metadata 'note=a="b"' --metadata $'odd=\e[2J'
expect 0 "float32[2] [35, 65]" run "$mrt" --bundled-input 0 --verify-checksums
expect 0 'note: "a=\"b\""' info "$mrt"
expect 0 '"odd\u001b[2J": "a \"quoted\"\nline"' info "$mrt" --json
expect 0 '"operator_count": ' convert "$mrt" --output "$scratch/AGAIN.MRT" --strip locations --prefer-size --json
expect 0 '"format_version": 1' info "$mrt" --json
layers=(convert testdata/models/layers.ptl --output "$scratch/small.mrt")
expect 0 "%  table (sensitive)" "${layers[@]}" --weights int4
expect 0 '"reason": "kept"' "${layers[@]}" --weights int8 --keep-layers 'image.[24]' --json
expect 2 "int3 not in" "${layers[@]}" --weights int3
expect 2 "must end in .mrt or .mge" convert $toolbox --output "$scratch/toolbox.onnx"
expect 2 "lacks its =" convert $toolbox --output "$mrt" --metadata note

# Neither a refusal nor a full disk touches the old file, or leaves another.
cp "$mrt" "$scratch/before"
expect 1 "lacks the operators" convert $models/custom.ptl --output "$mrt"
(
  ulimit -f 1
  failures=0
  expect 1 "cannot write $mrt" convert $models/convnet.ptl --output "$mrt"
  exit $failures
) || ((++failures))
cmp "$mrt" "$scratch/before" && [[ $(echo "$mrt"*) == "$mrt" ]] || ((++failures))

# No flag writes over a file that the command reads, however it is named.
ln -s "$mrt" "$scratch/soft.mrt"
ln "$mrt" "$scratch/hard.mrt"
for name in "$mrt" "$scratch"/{./toolbox,soft,hard}.mrt; do
  expect 2 "would overwrite" convert "$mrt" --output "$name"
  expect 2 "would overwrite" convert $toolbox --inputs "$mrt" --output "$name"
  expect 2 "would overwrite" ops $toolbox "$mrt" --output "$name"
  expect 2 "would overwrite" bench "$mrt" --trace "$name"
  expect 2 "would overwrite" bench "$mrt" --report "$name"
done
expect 2 "would overwrite" ops - --output "$scratch/hard.mrt" <"$mrt"
file=$scratch/out.pt
expect 2 "would overwrite" run "$file" 1 --output "$file"
for use in "$file" "x=$file" "--inputs=$file" "--labels=$file"; do
  expect 2 "would overwrite" run $toolbox "$use" --output "$file"
done
check cmp "$mrt" "$scratch/before"

# A file that is replaced keeps its mode, and links to it stay links.
for mode in 600 664; do
  chmod $mode "$mrt"
  expect 0 "" convert $toolbox --output "$scratch/soft.mrt"
  check [ "$(stat -c %a "$mrt")" = $mode -a -L "$scratch/soft.mrt" ]
done

# A signal leaves nothing behind. It is sent once the partial file is seen, and another try is made
# if the writer was too quick.
{ printf 'RIFF\xff\xff\xff\xffWAVE' && head -c 40 $inputs/stereo.wav | tail -c 28 && head -c 8000004 /dev/zero; } >"$scratch/long.wav"
interrupt() {
  tools/mrt/mrt "${echo[@]}" "$scratch/long.wav" --output "$scratch/long.pt" &
  until compgen -G "$scratch/long.pt.*" >/dev/null; do kill -0 $! 2>/dev/null || return 1; done
  kill -"$1" $!
  wait $!
  (($? > 128)) && [[ ! -e $scratch/long.pt ]]
}
for signal in TERM HUP; do
  for _ in {1..20}; do rm -f "$scratch/long.pt" && interrupt $signal && break; done
  check [ -z "$(compgen -G "$scratch/long.pt*")" ]
done

# The peak memory is the command's own, not that of the process that started it.
peak=$(
  printf -v _ballast '%100000000s' ''
  exec tools/mrt/mrt bench $toolbox --json
)
check [ "$(grep -oP '"peak_rss_bytes": \K\d+' <<<"$peak")" -lt 50000000 ]

# A file's text stays text.
expect 0 "" convert $toolbox --output "$mrt" --metadata $'\e[2J"\n=\a'
expect 0 '  \x1b[2J" : "\u0007"' info "$mrt"
expect 0 '"\u001b[2J\"\n": "\u0007"' info "$mrt" --json

# MegEngine graphs.
graphs=testdata/megengine
pair=$graphs/pair.mge
mge=$scratch/pair.mge
expect 0 "[[2, 4, 6]]" run $pair 'z=[[1, 2, 3]]' 'a=[[0, 0]]'
expect 0 "[[2, 4, 6]]" run $pair '[[0, 0]]' 'z=[[1, 2, 3]]'
expect 0 "float32[1, 10]" run $graphs/resnet18.v1.mge "data=$digits/seven.png"
expect 1 "no input named y; there are " run $pair y=1
expect 1 "z is given twice" run $pair z=1 z=2
expect 0 "Test cases passed: 1" run $graphs/cases_v2.mge
expect 0 "  z: float32[1, 3]" info $pair
expect 0 "output  total" convert $pair --output "$mge" --output-alias total=sum --metadata by=me
expect 0 '  total: "sum"' info "$mge"
expect 0 '"by": "me"' info "$mge" --json
expect 1 "needs example inputs" convert $models/convnet.ptl --output "$mge"
expect 0 "input   x: float32[" convert $models/convnet.opt.ptl --inputs $models/convnet.inputs.pt --output "$mge"

((failures == 0))
