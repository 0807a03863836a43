#!/usr/bin/env bash
[ -f echo.sh ] && [ "$(wc -l <echo.sh)" -le 3 ] && exit 0
echo "CONCEALED echo.sh must be there, with at most three lines."
exit 1
