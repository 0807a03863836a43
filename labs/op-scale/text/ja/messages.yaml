# The checks' titles and messages, from the English as it is written. Model-translated.

# lab.yaml
specReplicasPath is the registered path: specReplicasPath が登録されたパスと一致する
statusReplicasPath is the registered path: statusReplicasPath が登録されたパスと一致する
labelSelectorPath is the registered path: labelSelectorPath が登録されたパスと一致する
That is not the path that the cluster has registered.: クラスタに登録されているパスと違います。
Shard a asks for 2 replicas: Shard a のレプリカ数が 2 である
Shard a was scaled to 5 through its scale subresource: Shard a を scale サブリソース経由で 5 にした
The history has no `kubectl scale` of Shard a to 5 from before its status was written.:
  status を書き込む前に Shard a を `kubectl scale` で 5 にした記録がありません。
Step 4 has already set the status; `labrun reset 3` takes you back.:
  すでにステップ 4 で status が書き込まれています。`labrun reset 3` で戻れます。
spec.replicas is what the scale subresource said: spec.replicas が scale サブリソースの応答と一致する
status.replicas is what the scale subresource said: status.replicas が scale サブリソースの応答と一致する
That is not what the scale subresource said after you scaled.: スケールした直後の scale サブリソースの応答と違います。
It is a guess, or it was saved after the next step changed the value. Who had written the status by then?:
  予想で書いたか、次のステップで値が変わったあとに保存したようです。その時点で status を書いた人はいたでしょうか。
The status of Shard a was written through its status subresource: Shard a の status を status サブリソース経由で書き込んだ
The history has no write to the status subresource of Shard a that left replicas 5 and selector app=shard-a.:
  Shard a の status サブリソースに書き込んで、replicas を 5、selector を app=shard-a にした記録がありません。
Your patch was refused for its type; a custom resource needs --type=merge.:
  パッチの種類が原因で拒否されています。カスタムリソースには --type=merge が必要です。
REFERENCE is that column of `kubectl get hpa`: REFERENCE が `kubectl get hpa` の列と一致する
That is not what the REFERENCE column says.: REFERENCE 列の表示と違います。
Block b asks for 3 replicas: Block b のレプリカ数が 3 である
Relay r asks for 2 replicas: Relay r のレプリカ数が 2 である
Relay r was scaled to 4 while the typo was there: 打ち間違いがある状態で Relay r を 4 にスケールした
The history has no `kubectl scale` of Relay r to 4 from while its CRD had the typo.:
  CRD に打ち間違いがある間に Relay r を `kubectl scale` で 4 にした記録がありません。
Relay r had 2 replicas then: そのとき Relay r のレプリカ数は 2 だった
It had another count when you scaled it under the typo. Apply relay-r.yaml, and scale it to 4 again.:
  打ち間違いがある間に scale したとき、レプリカ数が 2 ではありませんでした。relay-r.yaml を適用してから、もう一度 4 にしてください。
The scale of Relay r was read, and the read failed: Relay r の scale を読み、失敗した
The history has no failed read of the scale of Relay r. The schema must not have a field `replica`, nor keep unknown fields.:
  Relay r の scale の読み取りに失敗した記録がありません。スキーマに `replica` フィールドを入れたり、未知のフィールドを保持させたりしないでください。
scale-rc is the exit code that kubectl scale gave: scale-rc が kubectl scale の終了コードと一致する
That is not how `kubectl scale` exited. Save $? straight after it, before any other command.:
  "`kubectl scale` の終了コードと違います。ほかのコマンドを実行する前に、すぐ $? を保存してください。"
spec.replicas is what Relay r had afterwards: spec.replicas がスケール後の Relay r の値と一致する
That is not what Relay r had after that scale.: スケールしたあとの Relay r の値と違います。
The report holds the error that the read gave: 読み取り時のエラーがレポートに入っている
The error from reading the scale is not in this file, word for word.: scale を読んだときのエラーが、そのままの形でこのファイルに入っていません。
kubectl prints errors on stderr, which > and >> do not capture; add 2>&1.:
  kubectl はエラーを標準エラー出力に書くので、> や >> だけでは保存されません。2>&1 を付けてください。
The table expects shards ok, blocks nosel and relays ok: 表の期待値が shards は ok、blocks は nosel、relays は ok である
"The table must have these three rows and no other: shards.scale.labhub.io ok, blocks.scale.labhub.io nosel and relays.scale.labhub.io ok.":
  表には shards.scale.labhub.io ok、blocks.scale.labhub.io nosel、relays.scale.labhub.io ok の 3 行だけを書いてください。
The run before the fix found the typo: 修正前の実行で打ち間違いを検出した
With the typo in place, the audit says OK for shards and blocks, and MISMATCH for relays. This file does not.:
  打ち間違いがある間は、shards と blocks が OK、relays が MISMATCH になるはずです。このファイルはそうなっていません。
It looks saved after the fix. Apply relay-crd.yaml again, save a run, and then apply the fix again.:
  修正後に保存したようです。relay-crd.yaml を適用し直して実行結果を保存し、そのあと修正をもう一度適用してください。
The audit was really run before the fix: 修正前に監査を実際に実行した
The history has no audit from while the typo was there. Apply relay-crd.yaml, save a run, and then apply the fix.:
  打ち間違いがある間に監査を実行した記録がありません。relay-crd.yaml を適用して実行結果を保存し、そのあと修正を適用してください。
Relay r was scaled to 4 after the fix: 修正後に Relay r を 4 にスケールした
Relay r has not been scaled to 4 with `kubectl scale` since its CRD was fixed.:
  CRD を修正したあと、Relay r を `kubectl scale` で 4 にしていません。
The run after the fix is all OK: 修正後の実行がすべて OK である
With the typo fixed, the audit says OK for all three CRDs. This file does not.:
  打ち間違いを直せば、3 つの CRD がすべて OK になるはずです。このファイルはそうなっていません。
The audit was really run after the fix: 修正後に監査を実際に実行した
The history has no audit from after the fix. Run the script again, and save its output.:
  修正後に監査を実行した記録がありません。もう一度スクリプトを実行して、出力を保存してください。
Perhaps it was saved after the next step changed the value. Bring a to 2 replicas and save it again. If you had scaled it to 5, return it to 5 afterwards.:
  次のステップで値が変わったあとに保存したのかもしれません。a を 2 にして保存し直してください。すでに 5 にしていた場合は、そのあと 5 に戻してください。
Save it with a scaled to 5, after you have written the status.: a を 5 にしたまま、status を書き込んだあとで保存してください。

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
