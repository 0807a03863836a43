format: 1
variants:
  swapped:
    write: { 5-preview/answers.txt: "HPA=6\nDPA=4\n" }
    fails: [preview]
    says: not what the HPA had set
  template-memory:
    replace: [{ file: 6-cut-over/answers.txt, old: 200Mi, new: 256Mi }]
    fails: [cut-over]
    says: Read it from a Pod
  other-conflict:
    replace: [{ file: 1-conflict/conflict.txt, old: kube-controller-manager, new: kubectl }]
    fails: [conflict]
    says: not what the API server answered
  with-advice:
    replace: [{ file: 1-conflict/conflict.txt, old: "\n", new: "\nAdvice follows the error.\n" }]
    fails: []
