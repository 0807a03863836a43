format: 1
id: quiz
namespace: default

variables:
  word: { name: w }

exam:
  minutes: 60
  draw: 3
  domains:
    making: { title: Making, weight: 2 }
    reading: { title: Reading, weight: 1 }

steps:
  - id: colour
    domain: making
    checks:
      - { objects: { ConfigMap/colour: present }, points: 4 }
      - { objects: { ConfigMap/colour: { data: { word: "{{ word }}" } } }, points: 6 }

  - id: shape
    domain: making
    checks:
      - { objects: { ConfigMap/shape: present }, points: 4 }
      - { objects: { ConfigMap/shape: { data: { word: "{{ word }}" } } }, points: 6 }

  - id: size
    domain: making
    checks:
      - { objects: { ConfigMap/size: present }, points: 4 }
      - { objects: { ConfigMap/size: { data: { word: "{{ word }}" } } }, points: 6, hidden: true }

  - id: count
    domain: reading
    points: 5
    setup: stock.yaml
    answers:
      count.txt:
        PEARS: { number: { is: 7 }, message: That is not how many pears there are. }
