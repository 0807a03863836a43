#!/usr/bin/env bash
grep -qs "^#!" echo.sh && [ "$(wc -l <echo.sh)" -le 3 ] && exit 0
echo "CONCEALED echo.sh must have a #! line, and at most three lines."
exit 1
