#!/usr/bin/env bash
# name_release.sh ZIP URL: has Package.swift and the podspec here download that XCFramework.
set -euo pipefail

checksum=$(sha256sum <"$1" | cut -d' ' -f1)
sed -i "s|^\(let release: .*\) = nil$|\1 = (\"$2\", \"$checksum\")|" Package.swift
sed -i "s|^release = nil$|release = '$2'|" mrt.podspec
grep -qF "$checksum" Package.swift && grep -qF "$2" mrt.podspec
