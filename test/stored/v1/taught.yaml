name: example
min_match: 0.05
features:
  - {feature: color, mean: [0.815, 0.002], sigma: [0.242, 0.12], pertinence: 1.468}
  - {feature: intensity, mean: 0.375, sigma: 0.2, pertinence: 0.166, required: false}
  - {feature: size, at_most: 135.487, sigma: 67.743, pertinence: 0.0}
  - {feature: size, mean: 16.424, sigma: 14.139, pertinence: 0.238, required: false}
  - {feature: shape, mean: 0.955, sigma: 0.2, pertinence: 0.162, required: false}
  - {feature: color, mean: [0.81, 0.001], sigma: 0.2, pertinence: 0.265}
  - {feature: energy, at_least: 0.005, sigma: 0.001, pertinence: 2.118, required: false}
  - {feature: energy, at_least: 1.0, sigma: 0.4, pertinence: 2.155, required: false}
