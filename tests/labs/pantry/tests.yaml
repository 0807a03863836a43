format: 1
variants:
  crowded:
    solve: { stock: 'kubectl create configmap shelf --from-literal="fruit=$LAB_FRUIT" --from-literal=more=yes' }
    fails: [stock]
  silent:
    write: { echo.sh: "true\n" }
    fails: [list/it-echoes]
ways:
  list: [apply]
