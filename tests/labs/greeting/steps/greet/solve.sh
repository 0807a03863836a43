#!/usr/bin/env bash
./greet.sh
