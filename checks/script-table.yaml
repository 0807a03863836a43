format: 1
about: >-
  A learner's script, run on tables that it has not seen, prints one verdict line for each row on stdout,
  exits 0 only when every row is good, and leaves the workspace alone.
params:
  script: { about: The learner's script. }
  table: { about: The file that it reads. Each case replaces it. }
  cases: { about: "Each has the table's text as `input`, and as `expect` the verdict on each row, in order." }
  objects: { about: A manifest in the lab's folder whose objects exist while the script runs., default: null }
  good: { about: The word that starts a good row's line. The row's first cell follows it., default: OK }
  bad: { about: The word that starts any other row's line., default: MISMATCH }
evidence:
  runs:
    run: { script: "{{ script }}", input: "{{ table }}", objects: "{{ objects }}", cases: "{{ cases }}" }
let:
  verdict_line: r'(?m)^\s*(' + good + '|' + bad + r'):?\s+([\w./-]*\w)'
checks:
  - title: "{{ script }} ends by itself"
    each: runs
    that: item.limit == ''
    message: The script had to be stopped.
    show: { it: item.limit, table: item.input, stdout: item.stdout }
  - title: "{{ script }} gives each row of an unseen table the right verdict"
    each: runs
    that: >-
      item.limit != '' || [captures(item.input, r'(?m)^([^\t\n]+)').flatten()].all(keys, alike(
        captures(item.stdout, verdict_line).filter(line, line[1] in keys).distinct(),
        lists.range(size(keys)).map(row, [item.expect[row], keys[row]])))
    message: On this table, the script did not print the right line for each row on stdout.
    mistakes:
      - when: size(captures(item.stderr, verdict_line)) > 0
        message: A verdict went to stderr.
      - when: captures(item.stdout, verdict_line).exists(line, line[1].contains('.') && !item.input.contains(line[1]))
        message: It speaks of rows that the table does not have, so it is not reading the table.
    show:
      table: item.input
      right verdicts: item.expect.join(', ')
      stdout: item.stdout
      stderr: item.stderr
      exit code: item.code
  - title: "{{ script }} exits 0 only when every row is {{ good }}"
    each: runs
    that: item.limit != '' || (item.code == 0) == item.expect.all(verdict, verdict == good)
    message: "The exit code must be 0 when every row is {{ good }}, and anything else when one is {{ bad }}."
    mistakes:
      - when: item.code == 0 && runs.exists(other, other.code != 0)
        message: A later good row seems to undo an earlier bad one.
    show:
      table: item.input
      right verdicts: item.expect.join(', ')
      stdout: item.stdout
      exit code: item.code
  - title: "{{ script }} writes nothing in the workspace"
    each: runs
    that: size(item.changed) == 0
    message: The script must only print. Redirect its output when you run it, and use mktemp for scratch files.
    show: { changed: item.changed }
