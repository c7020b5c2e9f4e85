#!/usr/bin/env bash
exec "$1" -m unittest tools.generate.bindings_test
