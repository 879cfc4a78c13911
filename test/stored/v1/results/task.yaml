name: red moving
min_match: 0.2
features:
  - {feature: energy, at_least: 0.005, sigma: 0.001, pertinence: 0.1}
  - {feature: energy, at_least: 1.0, sigma: 0.4, pertinence: 2.0, required: false}
  - {feature: color, mean: [0.85, 0.0], sigma: [0.25, 0.18], pertinence: 2.0}
