# What `deciban demo` publishes. Every figure is made up.
tests:
  demo-velocity:
    sensitivity: 0.9
    specificity: 0.95
    provenance: &made-up {reference: Made up for the demo}
  demo-new-device:
    counts: {positive: {yes: 70, no: 990}, negative: {yes: 30, no: 8910}}
    provenance: *made-up
  demo-proxy:
    counts: {positive: {yes: 55, no: 495}, negative: {yes: 45, no: 9405}}
    provenance: *made-up
  demo-call-back:
    likelihoods: {denied: {yes: 0.8, no: 0.01}, confirmed: {yes: 0.2, no: 0.99}}
    provenance: *made-up
  demo-camera:
    hypotheses: [defective, good]
    sensitivity: 0.85
    specificity: 0.93
    provenance: *made-up
  demo-leak:
    hypotheses: [defective, good]
    sensitivity: 0.95
    specificity: 0.97
    repeat_overlap: 0.5
    provenance: *made-up
  demo-visual:
    hypotheses: [defective, good]
    sensitivity: 0.85
    specificity: 0.9
    repeat_overlap: 0.3
    provenance: *made-up

policies:
  demo-fraud:
    prior: {probability: 0.01, low: 0.005, high: 0.02, basis: a made-up chargeback rate}
    default_action: allow
    thresholds:
      - {action: review, probability: 0.1}
      - {action: block, probability: 0.7}
    groups:
      - name: browser
        tests: [demo-new-device, demo-proxy]
        overlap: 0.5
        reason: A privacy browser trips both.
    tests: {demo-velocity: {}, demo-new-device: {}, demo-proxy: {}, demo-call-back: {}}
  demo-qc:
    hypotheses: [defective, good]
    prior: {probability: 0.04, basis: a made-up scrap rate}
    costs:
      ship: {defective: 200, good: 0}
      inspect: {defective: 22, good: 4}
      scrap: {defective: 0, good: 30}
    on_conflict: inspect
    tests: {demo-camera: {cost: 0.1}, demo-leak: {cost: 1}}
  demo-welds:
    hypotheses: [defective, good]
    prior: {probability: 0.2, basis: a made-up rework rate}
    default_action: ship
    thresholds: [{action: inspect, probability: 0.3}, {action: scrap, probability: 0.9}]
    tests: {demo-visual: {}}
