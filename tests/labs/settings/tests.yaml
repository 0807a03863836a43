format: 1
variants:
  made-up-error:
    write: { refusal.txt: "error: you cannot do that\n" }
    fails: [refusal/reason-saved]
    says: word for word
