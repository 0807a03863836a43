format: 1
variants:
  whole-message:
    replace: [{ file: pending.txt, old: Insufficient cpu, new: "0/2 nodes are available: 2 Insufficient cpu." }]
    fails: []
  straight-to-the-minimum:
    write: { held.txt: "NODES=1\n" }
    fails: [held]
    says: That is the minimum
  other-pods-event:
    replace: [{ file: too-large.txt, old: Insufficient cpu, new: max node group size reached }]
    fails: [too-large]
    says: of another Pod
  back-to-two:
    replace: [{ file: disable.txt, old: NODES=1, new: NODES=2 }]
    fails: [disable]
    says: at the size that it has
