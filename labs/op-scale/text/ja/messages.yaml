# The checks' titles and messages, from the English as it is written. Model-translated.

# lab.yaml, with the titles and messages that its short forms bring
specReplicasPath in scale-paths.txt is right: scale-paths.txt の specReplicasPath が正しい
statusReplicasPath in scale-paths.txt is right: scale-paths.txt の statusReplicasPath が正しい
labelSelectorPath in scale-paths.txt is right: scale-paths.txt の labelSelectorPath が正しい
That is not the path that the cluster has registered.: クラスタに登録されているパスと違います。
shard-a.yaml is as the task asks: shard-a.yaml が課題どおりである
Perhaps it was saved after the next step changed the value. Scale a to 2, save it again, and scale it back.:
  次のステップで値が変わったあとに保存したのかもしれません。a を 2 にして保存し直し、そのあと元の数に戻してください。
You changed the scale of shards.scale.labhub.io a as the task asks: Shard a を scale サブリソース経由で 5 にした
The history has no `kubectl scale` of a to 5 before step 4. After that step, `labrun reset 3` takes you back.:
  ステップ 4 より前に a を `kubectl scale` で 5 にした記録がありません。ステップ 4 を終えている場合は、`labrun reset 3` で戻れます。
spec.replicas in after-scale.txt is right: after-scale.txt の spec.replicas が正しい
status.replicas in after-scale.txt is right: after-scale.txt の status.replicas が正しい
That is not what the scale subresource said after you scaled.: スケールした直後の scale サブリソースの応答と違います。
It is a guess, or it was saved after the next step changed the value. Who had written the status by then?:
  予想で書いたか、次のステップで値が変わったあとに保存したようです。その時点で status を書いた人はいたでしょうか。
You changed the status of shards.scale.labhub.io a as the task asks: Shard a の status を status サブリソース経由で書き込んだ
The history does not show that you changed the status of shards.scale.labhub.io a as the task asks.:
  Shard a の status サブリソースに書き込んで、replicas を 5、selector を app=shard-a にした記録がありません。
A custom resource needs --type=merge.: カスタムリソースには --type=merge が必要です。
Save it with a scaled to 5, after you have written the status.: a を 5 にしたまま、status を書き込んだあとで保存してください。
REFERENCE in hpa-status.txt is right: hpa-status.txt の REFERENCE が正しい
That is not the right answer.: 正しい答えではありません。
block-b.yaml is as the task asks: block-b.yaml が課題どおりである
relay-r.yaml is as the task asks: relay-r.yaml が課題どおりである
You changed the scale of relays.scale.labhub.io r as the task asks: Relay r を課題どおりにスケールした
The history has no `kubectl scale` of r to 4 under the typo.: 打ち間違いがある間に r を `kubectl scale` で 4 にした記録がありません。
r had 2 replicas then: そのとき r のレプリカ数は 2 だった
It had another count when you scaled it. Apply relay-r.yaml, and scale it again.:
  スケールしたとき、レプリカ数が 2 ではありませんでした。relay-r.yaml を適用してから、もう一度スケールしてください。
The report holds the read's error: 読み取り時のエラーがレポートに入っている
The error from reading the scale is not in this file, word for word.: scale を読んだときのエラーが、そのままの形でこのファイルに入っていません。
No read has failed. The schema must not have a field `replica`, nor keep unknown fields.:
  読み取りに失敗した記録がありません。スキーマに `replica` フィールドを入れたり、未知のフィールドを保持させたりしないでください。
kubectl prints errors on stderr; add 2>&1.: kubectl はエラーを標準エラー出力に書きます。2>&1 を付けてください。
scale-rc in typo-report.txt is right: typo-report.txt の scale-rc が正しい
Save $? straight after `kubectl scale`.: "`kubectl scale` の直後に $? を保存してください。"
spec.replicas in typo-report.txt is right: typo-report.txt の spec.replicas が正しい
That is not what the cluster said.: クラスタの応答と違います。
The table is the task's: 表が課題どおりである
The table must have the task's three rows, and no other.: 表には課題の 3 行だけを書いてください。
The run before the fix found the typo: 修正前の実行で打ち間違いを検出した
Before the fix, shards and blocks are OK, and relays is a MISMATCH.: 修正前は、shards と blocks が OK、relays が MISMATCH になるはずです。
It looks saved after the fix. Apply relay-crd.yaml, save a run, and apply the fix again.:
  修正後に保存したようです。relay-crd.yaml を適用し直して実行結果を保存し、そのあと修正をもう一度適用してください。
The audit ran before the fix: 修正前に監査を実際に実行した
The history has no audit under the typo. Apply relay-crd.yaml, save a run, and apply the fix.:
  打ち間違いがある間に監査を実行した記録がありません。relay-crd.yaml を適用して実行結果を保存し、そのあと修正を適用してください。
Use `kubectl scale` to take r to 4 after the fix.: 修正したあとで、r を `kubectl scale` で 4 にしてください。
The run after the fix is all OK: 修正後の実行がすべて OK である
Save a run from after the fix, when all three are OK.: 修正後にスクリプトを実行し、3 つすべてが OK になった結果を保存してください。

# hpa-condition
"{{ hpa }} reports {{ condition_type }}": "{{ hpa }} が {{ condition_type }} を報告している"
"The HPA controller has not yet settled {{ condition_type }} on {{ hpa }}. It has to find the target first.":
  "HPA コントローラーは {{ hpa }} の {{ condition_type }} をまだ確定していません。先に対象を見つける必要があります。"
"{{ condition_type }} is the condition's own status and reason": "{{ condition_type }} がコンディションの status と reason に一致する"
"That is not what {{ hpa }} reports.": "{{ hpa }} が報告している内容と違います。"
It was read too early, before the controller had found the target. Read it again.:
  コントローラーが対象を見つける前に読んだようです。もう一度読んでください。
Write the status and the reason with a / between them.: status と reason を / でつないで書いてください。
It looks like the reason on another HPA.: 別の HPA の reason のようです。
"{{ message_key }} is the condition's own message": "{{ message_key }} がコンディションの message と一致する"
"That is not the message of {{ condition_type }} on {{ hpa }}.": "{{ hpa }} の {{ condition_type }} の message と違います。"

# hpa-target
"{{ manifest }} targets {{ target.kind }} {{ target.name }}, from {{ min }} to {{ max }} replicas":
  "{{ manifest }} の対象が {{ target.kind }} {{ target.name }} で、レプリカ数が {{ min }} 以上 {{ max }} 以下である"
"{{ manifest }} aims at {{ cpu }}% CPU": "{{ manifest }} の目標が CPU {{ cpu }}% である"
"{{ manifest }} has no other metric": "{{ manifest }} にほかのメトリクスがない"
The task asks for the CPU metric alone.: 課題で指定されているメトリクスは CPU だけです。

# saved-scale
"{{ file }} holds a Scale": "{{ file }} に Scale が入っている"
This is not a Scale. Save what the scale subresource answers, as YAML or JSON.:
  これは Scale ではありません。scale サブリソースの応答を YAML か JSON で保存してください。
It is the object itself; add --subresource=scale.: オブジェクト本体が保存されています。--subresource=scale を付けてください。
"{{ file }} was saved at the right moment": "{{ file }} を正しい時点で保存した"
"{{ file }} is what this cluster served": "{{ file }} がこのクラスタの応答と一致する"
This cluster never sent you that Scale. Save kubectl's output as it is, without typing or changing any of it.:
  このクラスタがその Scale を返した記録はありません。手で入力したり書き換えたりせず、kubectl の出力をそのまま保存してください。

# scale-paths
"{{ manifest }} defines {{ kind }} in one version, {{ version }}": "{{ manifest }} が {{ kind }} をバージョン {{ version }} で定義している"
"{{ kind }} has no other version": "{{ kind }} にほかのバージョンがない"
"The task asks for one version, {{ version }}, and no other.": "課題で指定されているバージョンは {{ version }} の 1 つだけです。"
"The schema of {{ kind }} declares its replica counts": "{{ kind }} のスキーマがレプリカ数を宣言している"
"The schema of {{ kind }} declares its selector": "{{ kind }} のスキーマがセレクターを宣言している"
The API server drops any field that the schema does not declare.: スキーマにないフィールドは、API サーバーに捨てられます。
"{{ kind }} has the status and scale subresources, with the task's paths": "{{ kind }} に status と scale のサブリソースがあり、パスが課題どおりである"

# script-table
"{{ script }} ends by itself": "{{ script }} が自分で終了する"
The script had to be stopped.: スクリプトを途中で止めました。
"{{ script }} gives each row of an unseen table the right verdict": "{{ script }} が未知の表の各行を正しく判定する"
On this table, the script did not print the right line for each row on stdout.: この表では、各行に対する正しい判定が標準出力に出ませんでした。
A verdict went to stderr.: 判定が標準エラー出力に出ています。
It speaks of rows that the table does not have, so it is not reading the table.: 表にない行について出力しているので、表を読んでいないようです。
"{{ script }} exits 0 only when every row is {{ good }}": "{{ script }} は全行が {{ good }} のときだけ 0 で終了する"
"The exit code must be 0 when every row is {{ good }}, and anything else when one is {{ bad }}.":
  "終了コードは、全行が {{ good }} なら 0、{{ bad }} が 1 つでもあれば 0 以外にしてください。"
A later good row seems to undo an earlier bad one.: あとの正しい行が、先の不一致を打ち消しているようです。
"{{ script }} writes nothing in the workspace": "{{ script }} がワークスペースに何も書き込まない"
The script must only print. Redirect its output when you run it, and use mktemp for scratch files.:
  スクリプトは出力するだけにしてください。保存は実行時のリダイレクトで行い、一時ファイルには mktemp を使います。
